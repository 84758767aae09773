package dev.heddle.schedule.internal.plan;

import dev.heddle.ir.Signature;
import dev.heddle.schedule.Target;
import dev.heddle.schedule.internal.Loop;
import dev.heddle.schedule.internal.StageState;
import dev.heddle.schedule.internal.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Puts each of one kernel's intermediates in the narrowest memory that its readers can reach and that it fits. */
final class Allocation {
    /** More than a thread's 255 registers is sure to spill. */
    private static final int MAX_REGISTER_SLOTS = 256;

    /** Room for election flags and alignment. */
    private static final int SHARED_MARGIN = 1024;

    private final Signature signature;
    private long sharedBytesLeft;

    Allocation(List<Task> tasks, Geometry geometry, Target target, Signature signature) {
        this.signature = signature;
        // Block reductions take one workspace for each element type.
        long workspaces = tasks.stream()
                .filter(task -> task.stage().isReduction())
                .map(task -> task.stage().dtype().computeType())
                .distinct()
                .mapToLong(type -> (long) type.bytes() * geometry.threads())
                .sum();
        this.sharedBytesLeft = target.maxSharedBytes() - workspaces - SHARED_MARGIN;
    }

    /** @param depth the number of loops that the stage shares with all of its {@code readers} */
    Home home(StageState stage, List<Edge> readers, int depth) {
        Optional<Edge> crossing = readers.stream().filter(Edge::crossesThreads).findFirst();
        List<Loop> perThread = slots(stage, depth, false);
        if (crossing.isEmpty() && count(perThread) <= MAX_REGISTER_SLOTS) {
            return new Home(Home.Kind.REGISTERS, depth, perThread, "only the thread that writes an element reads it");
        }
        List<Loop> perBlock = slots(stage, depth, true);
        String reason = crossing.map(edge -> edge.reader().name() + " reads it from other threads")
                .orElse("too large for registers");
        long bytes =
                Math.multiplyExact(count(perBlock), stage.dtype().computeType().bytes()) + 16;
        if (bytes > sharedBytesLeft) {
            return new Home(Home.Kind.BLOCK_SCRATCH, depth, perBlock, "too large for shared memory");
        }
        sharedBytesLeft -= bytes;
        return new Home(Home.Kind.SHARED, depth, perBlock, reason);
    }

    static Home partials(StageState stage) {
        return new Home(Home.Kind.PARTIALS, 0, slots(stage, 0, true), "each block's partial results");
    }

    Home accumulator(StageState stage) {
        int depth = (int) stage.loops().stream()
                .takeWhile(loop -> !stage.reduces(loop) || loop.binding().isParallel())
                .count();
        List<Loop> slots = slots(stage, depth, false);
        return count(slots) <= MAX_REGISTER_SLOTS
                ? new Home(Home.Kind.REGISTERS, depth, slots, "each thread's running result")
                : new Home(
                        Home.Kind.THREAD_SCRATCH,
                        depth,
                        slots,
                        "each thread's running results, too many for registers");
    }

    private static List<Loop> slots(StageState stage, int depth, boolean withThreads) {
        List<Loop> slots = new ArrayList<>();
        for (int position = 0; position < stage.loops().size(); position++) {
            Loop loop = stage.loops().get(position);
            boolean indexes =
                    loop.binding().isParallel() ? withThreads && loop.binding().isThread() : position >= depth;
            if (indexes && !stage.reduces(loop)) {
                slots.add(loop);
            }
        }
        return List.copyOf(slots);
    }

    private long count(List<Loop> slots) {
        return slots.stream()
                .mapToLong(loop -> loop.axis().extent().evaluate(signature::size))
                .reduce(1, Math::multiplyExact);
    }
}
