package dev.heddle.schedule.internal;

import dev.heddle.ir.DType;
import dev.heddle.ir.Reduction;
import java.util.List;

/** How a reduction merges two running results, each of one or more values. The last value is the answer. */
public sealed interface Combiner {
    record Plain(Reduction reduction, DType type) implements Combiner {
        @Override
        public String toString() {
            return reduction.toString();
        }
    }

    /** Keeps the largest or smallest value, and its position. */
    record Search(boolean largest, DType type) implements Combiner {
        @Override
        public String toString() {
            return largest ? "argmax" : "argmin";
        }
    }

    default List<DType> types() {
        return switch (this) {
            case Plain plain -> List.of(plain.type());
            case Search search -> List.of(search.type(), DType.I64);
        };
    }

    /** The result over no elements, as {@link Bits}. */
    default List<Long> identity() {
        return switch (this) {
            case Plain plain -> List.of(plain.reduction().identity(plain.type()));
            case Search search ->
                List.of((search.largest() ? Reduction.MAX : Reduction.MIN).identity(search.type()), Long.MAX_VALUE);
        };
    }
}
