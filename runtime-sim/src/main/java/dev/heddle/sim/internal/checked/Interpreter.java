package dev.heddle.sim.internal.checked;

import dev.heddle.codegen.Finding;
import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.codegen.internal.kernel.Guard;
import dev.heddle.codegen.internal.kernel.Kernel;
import dev.heddle.codegen.internal.kernel.SharedLayout;
import dev.heddle.codegen.internal.kernel.Statement;
import dev.heddle.codegen.internal.kernel.Value;
import dev.heddle.ir.internal.index.Index;
import dev.heddle.schedule.ParallelType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Runs one block at a time, and each statement in all of its active threads at once. It sees only the statements: what
 * lowering believed about them plays no part.
 */
final class Interpreter {
    final Block block;
    private final CheckedMemory memory;
    private final Indices indices;
    private final Expressions values;
    private final int[] everyThread;
    private final Runnable gridBarrier;

    /** For each flag, the counter whose ticket it came from. */
    private final Map<Buffer, BlockClock.Counter> elections = new HashMap<>();

    /** Makes an interpreter that calls {@code gridBarrier} to wait for the other blocks. */
    Interpreter(Block block, SharedLayout layout, Runnable gridBarrier) {
        Kernel kernel = block.kernel;
        this.block = block;
        this.memory = new CheckedMemory(block, layout);
        this.indices = new Indices(kernel);
        this.values = new Expressions(block, memory, indices);
        this.everyThread = IntStream.range(0, kernel.geometry().threads()).toArray();
        this.gridBarrier = gridBarrier;
    }

    void runBlock(List<Long> coordinates) {
        for (int axis = 0; axis < coordinates.size(); axis++) {
            indices.set(
                    block.kernel
                            .geometry()
                            .variable(ParallelType.BLOCKS.get(axis))
                            .name(),
                    coordinates.get(axis));
        }
        block.clock = new BlockClock(coordinates);
        elections.clear();
        memory.startBlock();
        run(block.kernel.body(), everyThread);
    }

    private void run(List<Statement> statements, int[] active) {
        if (active.length > 0) {
            statements.forEach(statement -> run(statement, active));
        }
    }

    private void run(Statement statement, int[] active) {
        block.line = block.run.source.line(statement);
        switch (statement) {
            case Statement.Declare(Buffer buffer) -> memory.declare(buffer);
            case Statement.Let(String name, Value value) -> values.define(name, value, active);
            case Statement.LetIndex(String name, Index value) ->
                indices.set(name, indices.evaluate(value, active), active);
            case Statement.Store store -> store(store, active);
            case Statement.Copy copy -> copy(copy, active);
            case Statement.For loop -> {
                long trips = loop.variable().extent().evaluate(block.kernel::size);
                for (long trip = 0; trip < trips; trip++) {
                    indices.set(loop.variable().name(), loop.descending() ? trips - 1 - trip : trip);
                    run(loop.body(), active);
                }
            }
            case Statement.Powers loop -> {
                for (long step = 1; step <= loop.largest(); step *= 2) {
                    indices.set(loop.variable().name(), loop.descending() ? loop.largest() / step : step);
                    run(loop.body(), active);
                }
            }
            case Statement.If branch -> branch(branch, active);
            case Statement.Barrier _ -> barrier(active);
            case Statement.GridBarrier _ -> {
                barrier(active);
                gridBarrier.run();
            }
            case Statement.Fence _ -> block.clock.fence(active);
            case Statement.Collective _, Statement.Elect _ ->
                throw new IllegalArgumentException("not expanded: " + statement);
        }
    }

    private void store(Statement.Store store, int[] active) {
        long[] at = indices.evaluate(store.index(), active);
        block.meter.access(block.line, store.buffer(), at, 1, active);
        memory.store(store.buffer(), at, values.evaluate(store.value(), active), active);
        if (store.value() instanceof Value.ArrivesLast arrival) {
            elections.put(
                    store.buffer(),
                    new BlockClock.Counter(arrival.counters(), indices.evaluate(arrival.index(), active)[0]));
        }
    }

    private void copy(Statement.Copy copy, int[] active) {
        long[] from = indices.evaluate(copy.fromIndex(), active);
        long[] to = indices.evaluate(copy.toIndex(), active);
        memory.requireAligned(copy.from(), from, copy.width(), active);
        memory.requireAligned(copy.to(), to, copy.width(), active);
        block.meter.access(block.line, copy.from(), from, copy.width(), active);
        block.meter.access(block.line, copy.to(), to, copy.width(), active);
        for (int element = 0; element < copy.width(); element++) {
            memory.store(copy.to(), to, memory.load(copy.from(), from, active), active);
            Arrays.setAll(from, lane -> from[lane] + 1);
            Arrays.setAll(to, lane -> to[lane] + 1);
        }
    }

    private void barrier(int[] active) {
        if (active.length < everyThread.length) {
            int absent = IntStream.of(everyThread)
                    .filter(thread -> Arrays.binarySearch(active, thread) < 0)
                    .findFirst()
                    .orElseThrow();
            block.report(
                    Finding.Kind.DIVERGENT_BARRIER,
                    "",
                    active[0],
                    () -> "only " + active.length + " of " + everyThread.length + " threads reach this barrier; thread "
                            + block.coordinates(absent) + " does not");
        }
        block.meter.barrier(block.line);
        block.clock.barrier();
    }

    private void branch(Statement.If branch, int[] active) {
        int[] passing = active;
        List<BlockClock.Counter> won = new ArrayList<>();
        for (Guard guard : branch.guards()) {
            passing = passing(guard.condition(), passing);
            if (guard.condition() instanceof Guard.Elected(Buffer flag) && elections.containsKey(flag)) {
                won.add(elections.get(flag));
            }
        }
        int[] inside = passing;
        block.meter.branch(block.line, active, inside);
        block.clock.asWinner(won, () -> run(branch.body(), inside));
    }

    private int[] passing(Guard.Condition condition, int[] active) {
        return switch (condition) {
            case Guard.Less less -> indices.passing(less, active);
            case Guard.Elected(Buffer flag) -> {
                Lanes set = memory.load(flag, new long[active.length], active);
                Buffer origin = active.length == 0 ? null : set.origins()[0];
                if (origin != null) {
                    block.reportUndefined(flag, "a branch", origin, active[0]);
                }
                yield active.length > 0 && set.bits()[0] != 0 ? active : new int[0];
            }
        };
    }
}
