package dev.heddle.sim.internal.checked;

import dev.heddle.codegen.Finding;
import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.codegen.internal.kernel.Guard;
import dev.heddle.codegen.internal.kernel.Value;
import dev.heddle.ir.DType;
import dev.heddle.ir.internal.index.Index;
import dev.heddle.schedule.Target;
import dev.heddle.sim.internal.ScalarMath;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/** Evaluates a value in all of a block's active threads at once. */
final class Expressions {

    /** The origin of what a shuffle gets from a lane that takes no part. */
    private static final Buffer ABSENT_LANE = new Buffer(
            "",
            DType.BOOL,
            Buffer.Kind.REGISTERS,
            0,
            OptionalLong.empty(),
            false,
            "",
            "a shuffle from a lane that took no part in it");

    private final Block block;
    private final CheckedMemory memory;
    private final Indices indices;
    private final Map<String, Long> scalars = new HashMap<>();
    private final Map<String, Lanes> named = new HashMap<>();

    Expressions(Block block, CheckedMemory memory, Indices indices) {
        this.block = block;
        this.memory = memory;
        this.indices = indices;
        block.kernel
                .scalars()
                .forEach(scalar -> scalars.put(
                        scalar.name(), block.run.arguments.scalar(scalar.name()).bits(0)));
    }

    void define(String name, Value value, int[] active) {
        Lanes lanes = evaluate(value, active);
        named.put(name, lanes);
        if (value instanceof Value.Position) {
            indices.set(name, lanes.bits(), active);
        }
    }

    Lanes evaluate(Value value, int[] active) {
        block.meter.operation(block.line, value, active.length);
        return switch (value) {
            case Value.Ref ref -> {
                Long scalar = scalars.get(ref.name());
                yield scalar != null
                        ? Lanes.uniform(scalar, active.length)
                        : Objects.requireNonNull(named.get(ref.name()));
            }
            case Value.Constant constant -> Lanes.uniform(constant.bits(), active.length);
            case Value.OfIndex(Index index) -> Lanes.defined(indices.evaluate(index, active));
            case Value.Load(Buffer buffer, Index index) -> {
                long[] at = indices.evaluate(index, active);
                block.meter.access(block.line, buffer, at, 1, active);
                yield memory.load(buffer, at, active);
            }
            case Value.Holds holds -> {
                int[] passing = passing(holds, active);
                yield Lanes.uniform(1, passing.length).spread(passing, active);
            }
            case Value.Masked(Value.Holds mask, Value.Load load) -> {
                int[] passing = passing(mask, active);
                yield evaluate(load, passing).spread(passing, active);
            }
            case Value.Position position -> position(position, active);
            case Value.Apply apply ->
                new LaneAlgebra(active.length).apply(apply.operator(), apply.operandType(), operands(value, active));
            case Value.Convert(Value operand, DType target) ->
                new LaneAlgebra(active.length).convert(evaluate(operand, active), operand.type(), target);
            case Value.Pack pack -> new LaneAlgebra(active.length).pack(pack.step(), operands(value, active));
            case Value.Inline inline ->
                inline.assembly()
                        .meaning()
                        .interpret(operands(value, active), false, new LaneAlgebra(active.length))
                        .getFirst();
            case Value.Shuffle shuffle -> shuffle(shuffle, active);
            case Value.ArrivesLast arrival -> arrive(arrival, active);
        };
    }

    private List<Lanes> operands(Value value, int[] active) {
        List<Lanes> operands = new ArrayList<>(3);
        value.operands().forEach(operand -> operands.add(evaluate(operand, active)));
        return operands;
    }

    private int[] passing(Value.Holds holds, int[] active) {
        int[] passing = active;
        for (Guard guard : holds.guards()) {
            passing = indices.passing((Guard.Less) guard.condition(), passing);
        }
        return passing;
    }

    private Lanes position(Value.Position position, int[] active) {
        Lanes given = evaluate(position.index(), active);
        long[] extents = indices.evaluate(position.extent(), active);
        long[] clamped = new long[active.length];
        for (int lane = 0; lane < active.length; lane++) {
            long index = given.bits()[lane];
            long extent = extents[lane];
            Buffer origin = given.origins()[lane];
            if (origin != null) {
                block.reportUndefined(origin, "an index of `" + position.take() + "`", origin, active[lane]);
            } else if (index < -extent || index >= extent) {
                block.report(
                        Finding.Kind.CLAMPED_INDEX,
                        position.take(),
                        active[lane],
                        () -> "`" + position.take() + "` has the index " + index + " into an axis of " + extent
                                + " elements");
            }
            clamped[lane] = ScalarMath.position(index, extent);
        }
        return Lanes.defined(clamped);
    }

    /** Every shuffle names all 32 lanes, so each lane of the warp that exists has to make it. */
    private Lanes shuffle(Value.Shuffle shuffle, int[] active) {
        Lanes source = evaluate(shuffle.value(), active);
        long[] amounts = indices.evaluate(shuffle.amount(), active);
        int threads = block.kernel.geometry().threads();
        Lanes result = Lanes.defined(new long[active.length]);
        for (int lane = 0; lane < active.length; lane++) {
            int partner = Arrays.binarySearch(active, partner(shuffle.route(), active[lane], (int) amounts[lane]));
            result.bits()[lane] = partner < 0 ? 0 : source.bits()[partner];
            result.origins()[lane] = partner < 0 ? ABSENT_LANE : source.origins()[partner];
            if (active.length < threads) {
                requireWholeWarp(active[lane], active, threads);
            }
        }
        return result;
    }

    private static int partner(Value.Shuffle.Route route, int thread, int amount) {
        int lane = thread % Target.WARP;
        return switch (route) {
            case XOR -> thread ^ amount;
            case UP -> lane >= amount ? thread - amount : thread;
            case DOWN -> lane + amount < Target.WARP ? thread + amount : thread;
            case AT -> thread - lane + amount % Target.WARP;
        };
    }

    private void requireWholeWarp(int thread, int[] active, int threads) {
        int first = thread / Target.WARP * Target.WARP;
        IntStream.range(first, Math.min(first + Target.WARP, threads))
                .filter(other -> Arrays.binarySearch(active, other) < 0)
                .findFirst()
                .ifPresent(absent -> block.report(
                        Finding.Kind.DIVERGENT_SHUFFLE,
                        "",
                        thread,
                        () -> "thread " + block.coordinates(absent)
                                + " is in the same warp, but does not reach this shuffle"));
    }

    private Lanes arrive(Value.ArrivesLast arrival, int[] active) {
        long[] last = new long[active.length];
        for (int lane = 0; lane < active.length; lane++) {
            int[] thread = {active[lane]};
            long[] counter = indices.evaluate(arrival.index(), thread);
            long earlier = memory.load(arrival.counters(), counter, thread).bits()[0];
            long others = indices.evaluate(arrival.count(), thread)[0] - 1;
            memory.store(arrival.counters(), counter, Lanes.uniform(earlier >= others ? 0 : earlier + 1, 1), thread);
            BlockClock.Counter taken = new BlockClock.Counter(arrival.counters(), counter[0]);
            block.clock.takeTicket(taken, active[lane]);
            if (block.run.tickets.merge(taken, 1L, Long::sum) > others + 1) {
                block.report(
                        Finding.Kind.RACE,
                        taken.buffer().name(),
                        active[lane],
                        () -> "more than " + (others + 1) + " tickets are taken from "
                                + taken.buffer().name() + "[" + taken.index() + "], so a winner may not be the last");
            }
            last[lane] = earlier == others ? 1 : 0;
        }
        return Lanes.defined(last);
    }
}
