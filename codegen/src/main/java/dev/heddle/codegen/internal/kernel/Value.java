package dev.heddle.codegen.internal.kernel;

import dev.heddle.ir.DType;
import dev.heddle.ir.Pointwise;
import dev.heddle.ir.internal.index.Index;
import java.util.List;
import java.util.stream.Stream;

/**
 * An expression, of a bounded depth. No value has a half-precision type: loading one gives {@code f32}, and converting
 * to one gives the rounded {@code f32}.
 */
public sealed interface Value {
    DType type();

    /** A {@link Statement.Let} or a scalar parameter. */
    record Ref(String name, DType type) implements Value {}

    record Constant(DType type, long bits) implements Value {}

    record OfIndex(Index index) implements Value {
        @Override
        public DType type() {
            return DType.I64;
        }
    }

    record Load(Buffer buffer, Index index) implements Value {
        @Override
        public DType type() {
            return buffer.type().computeType();
        }
    }

    record Apply(Pointwise operator, List<Value> arguments) implements Value {
        public Apply(Pointwise operator, Value... arguments) {
            this(operator, List.of(arguments));
        }

        public DType operandType() {
            return arguments.getLast().type();
        }

        @Override
        public DType type() {
            return operator.resultType(operandType());
        }
    }

    record Convert(Value value, DType target) implements Value {
        @Override
        public DType type() {
            return target.computeType();
        }
    }

    /** The value in the lane of the same warp whose number differs by the bits of {@code mask}. */
    record Shuffle(Value value, Index mask) implements Value {
        @Override
        public DType type() {
            return value.type();
        }
    }

    /** Counts one more arrival, atomically. It is true for the last of {@code count}, who clears the counter. */
    record ArrivesLast(Buffer counters, Index index, Index count) implements Value {
        @Override
        public DType type() {
            return DType.BOOL;
        }
    }

    /** The language's cast, left out where it changes nothing. */
    static Value convert(Value value, DType target) {
        return value.type() == target ? value : new Convert(value, target);
    }

    default List<Value> operands() {
        return switch (this) {
            case Ref _, Constant _, OfIndex _, Load _, ArrivesLast _ -> List.of();
            case Apply apply -> apply.arguments();
            case Convert convert -> List.of(convert.value());
            case Shuffle shuffle -> List.of(shuffle.value());
        };
    }

    /** This value and all inside it. */
    default Stream<Value> parts() {
        return Stream.concat(operands().stream().flatMap(Value::parts), Stream.of(this));
    }
}
