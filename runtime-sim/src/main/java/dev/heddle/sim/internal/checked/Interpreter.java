package dev.heddle.sim.internal.checked;

import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.codegen.internal.kernel.Guard;
import dev.heddle.codegen.internal.kernel.Kernel;
import dev.heddle.codegen.internal.kernel.Statement;
import dev.heddle.codegen.internal.kernel.Value;
import dev.heddle.ir.DType;
import dev.heddle.ir.Pointwise;
import dev.heddle.ir.internal.Bits;
import dev.heddle.ir.internal.index.Index;
import dev.heddle.schedule.ParallelType;
import dev.heddle.sim.internal.Memory;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * Runs one block at a time, and each statement in all of its active threads at once. It sees only the statements: what
 * lowering believed about them plays no part.
 */
final class Interpreter {
    private final Kernel kernel;
    private final CheckedMemory memory;
    private final Indices indices;
    private final Map<String, Long> scalars = new HashMap<>();
    private final Map<String, Lanes> named = new HashMap<>();
    private final int[] everyThread;

    Interpreter(Kernel kernel, CheckedMemory memory, Memory arguments) {
        this.kernel = kernel;
        this.memory = memory;
        this.indices = new Indices(kernel);
        this.everyThread = IntStream.range(0, kernel.geometry().threads()).toArray();
        kernel.scalars()
                .forEach(scalar -> scalars.put(
                        scalar.name(), arguments.scalar(scalar.name()).bits(0)));
    }

    void runBlock(List<Long> block) {
        for (int axis = 0; axis < block.size(); axis++) {
            indices.set(
                    kernel.geometry().variable(ParallelType.BLOCKS.get(axis)).name(), block.get(axis));
        }
        memory.startBlock(block);
        run(kernel.body(), everyThread);
    }

    private void run(List<Statement> statements, int[] active) {
        if (active.length > 0) {
            statements.forEach(statement -> run(statement, active));
        }
    }

    private void run(Statement statement, int[] active) {
        switch (statement) {
            case Statement.Declare(Buffer buffer) -> memory.declare(buffer);
            case Statement.Let(String name, Value value) -> named.put(name, evaluate(value, active));
            case Statement.LetIndex(String name, Index value) ->
                indices.set(name, indices.evaluate(value, active), active);
            case Statement.Store(Buffer buffer, Index index, Value value) ->
                memory.store(buffer, indices.evaluate(index, active), evaluate(value, active), active);
            case Statement.Copy copy -> copy(copy, active);
            case Statement.For loop -> {
                long trips = loop.variable().extent().evaluate(kernel::size);
                for (long trip = 0; trip < trips; trip++) {
                    indices.set(loop.variable().name(), trip);
                    run(loop.body(), active);
                }
            }
            case Statement.Halving loop -> {
                for (long step = loop.first(); step > 0; step /= 2) {
                    indices.set(loop.variable().name(), step);
                    run(loop.body(), active);
                }
            }
            case Statement.If(List<Guard> guards, List<Statement> body) -> {
                int[] passing = active;
                for (Guard guard : guards) {
                    passing = passing(guard.condition(), passing);
                }
                run(body, passing);
            }
            // Threads move in step and blocks run one after another, so these orders already hold.
            case Statement.Barrier _, Statement.Fence _ -> {}
            case Statement.BlockReduce _, Statement.Elect _ ->
                throw new IllegalArgumentException("not expanded: " + statement);
        }
    }

    private void copy(Statement.Copy copy, int[] active) {
        long[] from = indices.evaluate(copy.fromIndex(), active);
        long[] to = indices.evaluate(copy.toIndex(), active);
        memory.requireAligned(copy.from(), from, copy.width(), active);
        memory.requireAligned(copy.to(), to, copy.width(), active);
        for (int element = 0; element < copy.width(); element++) {
            memory.store(copy.to(), to, memory.load(copy.from(), from, active), active);
            Arrays.setAll(from, lane -> from[lane] + 1);
            Arrays.setAll(to, lane -> to[lane] + 1);
        }
    }

    private int[] passing(Guard.Condition condition, int[] active) {
        long[] holds = switch (condition) {
            case Guard.Less(Index value, Index limit) -> {
                long[] values = indices.evaluate(value, active);
                long[] limits = indices.evaluate(limit, active);
                Arrays.setAll(values, lane -> values[lane] < limits[lane] ? 1 : 0);
                yield values;
            }
            case Guard.Elected(Buffer flag) -> {
                Lanes set = memory.load(flag, new long[active.length], active);
                Buffer origin = active.length == 0 ? null : set.origins()[0];
                if (origin != null) {
                    memory.undefined(flag, "a branch", origin, active[0]);
                }
                yield set.bits();
            }
        };
        int[] passing = new int[active.length];
        int count = 0;
        for (int lane = 0; lane < active.length; lane++) {
            if (holds[lane] != 0) {
                passing[count++] = active[lane];
            }
        }
        return count == active.length ? active : Arrays.copyOf(passing, count);
    }

    private Lanes evaluate(Value value, int[] active) {
        return switch (value) {
            case Value.Ref ref -> {
                Long scalar = scalars.get(ref.name());
                yield scalar != null
                        ? Lanes.uniform(scalar, active.length)
                        : Objects.requireNonNull(named.get(ref.name()));
            }
            case Value.Constant constant -> Lanes.uniform(constant.bits(), active.length);
            case Value.OfIndex(Index index) -> Lanes.defined(indices.evaluate(index, active));
            case Value.Load(Buffer buffer, Index index) -> memory.load(buffer, indices.evaluate(index, active), active);
            case Value.Apply apply ->
                apply.operator() == Pointwise.WHERE ? select(apply, active) : apply(apply, active);
            case Value.Convert(Value operand, DType target) -> {
                Lanes source = evaluate(operand, active);
                DType from = operand.type();
                long[] bits = new long[active.length];
                Arrays.setAll(bits, lane -> Bits.convert(source.bits()[lane], from, target));
                yield new Lanes(bits, source.origins());
            }
            case Value.Shuffle shuffle -> shuffle(shuffle, active);
            case Value.ArrivesLast arrival -> arrive(arrival, active);
        };
    }

    private Lanes apply(Value.Apply apply, int[] active) {
        Lanes a = evaluate(apply.arguments().getFirst(), active);
        Lanes b = apply.arguments().size() == 1 ? a : evaluate(apply.arguments().getLast(), active);
        DType type = apply.operandType();
        Lanes result = Lanes.defined(new long[active.length]);
        for (int lane = 0; lane < active.length; lane++) {
            result.bits()[lane] = Operations.apply(apply.operator(), type, a.bits()[lane], b.bits()[lane]);
            result.origins()[lane] = a.origins()[lane] != null ? a.origins()[lane] : b.origins()[lane];
        }
        return result;
    }

    /** An undefined operand that is not chosen does no harm. */
    private Lanes select(Value.Apply where, int[] active) {
        List<Lanes> operands = where.arguments().stream()
                .map(operand -> evaluate(operand, active))
                .toList();
        Lanes condition = operands.getFirst();
        Lanes result = Lanes.defined(new long[active.length]);
        for (int lane = 0; lane < active.length; lane++) {
            Lanes chosen = operands.get(condition.bits()[lane] != 0 ? 1 : 2);
            result.bits()[lane] = chosen.bits()[lane];
            result.origins()[lane] = (condition.origins()[lane] != null ? condition : chosen).origins()[lane];
        }
        return result;
    }

    /** The verifier keeps shuffles out of divergent code, so every thread is active and is its own lane. */
    private Lanes shuffle(Value.Shuffle shuffle, int[] active) {
        Lanes source = evaluate(shuffle.value(), active);
        long[] masks = indices.evaluate(shuffle.mask(), active);
        Lanes result = Lanes.defined(new long[active.length]);
        for (int lane = 0; lane < active.length; lane++) {
            int partner = lane ^ (int) masks[lane];
            result.bits()[lane] = source.bits()[partner];
            result.origins()[lane] = source.origins()[partner];
        }
        return result;
    }

    private Lanes arrive(Value.ArrivesLast arrival, int[] active) {
        long[] last = new long[active.length];
        for (int lane = 0; lane < active.length; lane++) {
            int[] thread = {active[lane]};
            long[] counter = indices.evaluate(arrival.index(), thread);
            long earlier = memory.load(arrival.counters(), counter, thread).bits()[0];
            long others = indices.evaluate(arrival.count(), thread)[0] - 1;
            memory.store(arrival.counters(), counter, Lanes.uniform(earlier >= others ? 0 : earlier + 1, 1), thread);
            last[lane] = earlier == others ? 1 : 0;
        }
        return Lanes.defined(last);
    }
}
