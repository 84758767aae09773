package dev.heddle.sim.internal.checked;

import dev.heddle.codegen.Finding;
import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.codegen.internal.kernel.Value;
import dev.heddle.ir.DType;
import dev.heddle.ir.Pointwise;
import dev.heddle.ir.internal.Bits;
import dev.heddle.ir.internal.index.Index;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/** Evaluates a value in all of a block's active threads at once. */
final class Expressions {
    private static final int WARP = 32;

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
        named.put(name, evaluate(value, active));
    }

    Lanes evaluate(Value value, int[] active) {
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
            case Value.Apply apply -> apply(apply, active);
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
        List<Value> arguments = apply.arguments();
        Lanes a = evaluate(arguments.getFirst(), active);
        Lanes b = arguments.size() < 2 ? a : evaluate(arguments.get(1), active);
        Lanes c = arguments.size() < 3 ? b : evaluate(arguments.get(2), active);
        DType type = apply.operandType();
        Lanes result = Lanes.defined(new long[active.length]);
        for (int lane = 0; lane < active.length; lane++) {
            result.bits()[lane] =
                    Operations.apply(apply.operator(), type, a.bits()[lane], b.bits()[lane], c.bits()[lane]);
            // An undefined operand that a selection does not choose does no harm.
            boolean takesB = apply.operator() == Pointwise.WHERE ? a.bits()[lane] != 0 : b.origins()[lane] != null;
            result.origins()[lane] = (a.origins()[lane] != null ? a : takesB ? b : c).origins()[lane];
        }
        return result;
    }

    /** Every shuffle names all 32 lanes, so each lane of the warp that exists has to make it. */
    private Lanes shuffle(Value.Shuffle shuffle, int[] active) {
        Lanes source = evaluate(shuffle.value(), active);
        long[] masks = indices.evaluate(shuffle.mask(), active);
        int threads = block.kernel.geometry().threads();
        Lanes result = Lanes.defined(new long[active.length]);
        for (int lane = 0; lane < active.length; lane++) {
            int partner = Arrays.binarySearch(active, active[lane] ^ (int) masks[lane]);
            result.bits()[lane] = partner < 0 ? 0 : source.bits()[partner];
            result.origins()[lane] = partner < 0 ? ABSENT_LANE : source.origins()[partner];
            if (active.length < threads) {
                requireWholeWarp(active[lane], active, threads);
            }
        }
        return result;
    }

    private void requireWholeWarp(int thread, int[] active, int threads) {
        int first = thread / WARP * WARP;
        IntStream.range(first, Math.min(first + WARP, threads))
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
