package dev.heddle.sim.internal.checked;

import dev.heddle.codegen.internal.kernel.Buffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What orders one block's accesses: its barriers, its fences, and the tickets that it takes. The rules are those of the
 * device, and never what happened to come first in this run.
 */
final class BlockClock {
    record Counter(Buffer buffer, long index) {}

    final List<Long> coordinates;
    private long now;
    private long lastBarrier;

    /** For each thread, the time of its last fence; and of its last one before a barrier. Empty until one fences. */
    private long[] fenced = {};

    private long[] fencedAndAwaited = {};

    /** For each ticket, the time up to which it vouches for each thread's writes. */
    private final Map<Counter, long[]> released = new HashMap<>(0);

    /** The elections that this block has won and is now acting on. */
    private final Deque<Counter> acquired = new ArrayDeque<>(0);

    BlockClock(List<Long> coordinates) {
        this.coordinates = coordinates;
    }

    long tick() {
        return ++now;
    }

    void barrier() {
        lastBarrier = tick();
        fencedAndAwaited = fenced.clone();
    }

    void fence(int[] active) {
        fenced = Arrays.copyOf(fenced, Math.max(fenced.length, active[active.length - 1] + 1));
        long time = tick();
        for (int thread : active) {
            fenced[thread] = time;
        }
    }

    void takeTicket(Counter counter, int thread) {
        long[] covered = Arrays.copyOf(fencedAndAwaited, fenced.length);
        if (thread < covered.length) {
            covered[thread] = fenced[thread];
        }
        released.put(counter, covered);
    }

    /**
     * Runs code that is guarded by a won election. Only there are the other blocks' results in reach: elsewhere, having
     * been last is luck.
     */
    void asWinner(List<Counter> elections, Runnable code) {
        elections.forEach(acquired::push);
        code.run();
        elections.forEach(_ -> acquired.pop());
    }

    /** Why an earlier access of the same era is not ordered before what {@code thread} does now, if it is not. */
    @Nullable
    String disorder(Access earlier, int earlierThread, int thread) {
        if (earlier.block().equals(this)) {
            return earlierThread == thread || earlier.time() < lastBarrier ? null : "with no barrier between them";
        }
        String reason = "with nothing to order the two blocks";
        for (Counter counter : acquired) {
            long[] covered = earlier.block().released.get(counter);
            if (covered != null && earlier.writes()) {
                if (earlierThread >= covered.length || covered[earlierThread] < earlier.time()) {
                    reason = "and did not fence, or was not waited for, before its block's ticket";
                } else if (earlier.buffer().kind() != Buffer.Kind.EXCHANGE) {
                    reason = "through a pointer that is not volatile";
                } else {
                    return null;
                }
            }
        }
        return reason;
    }
}
