package dev.heddle.schedule.internal.plan;

import dev.heddle.schedule.internal.Loop;
import java.util.List;

/**
 * Where a kernel keeps values that it reads again.
 *
 * @param depth the number of outermost loops that each have a fresh copy
 * @param slots the loops that index a copy, outermost first
 * @param offset in shared memory, the byte that it starts at
 */
public record Home(Kind kind, int depth, List<Loop> slots, long offset, String reason) {
    /** Who shares a copy, and in which memory. */
    public enum Kind {
        REGISTERS,
        SHARED,
        /** Global memory, with a copy for each thread. */
        THREAD_SCRATCH,
        /** Global memory, with a copy for each block. */
        BLOCK_SCRATCH,
        /** Global memory, with a copy for each block, which the elected block reads. */
        PARTIALS;

        public boolean isPerThread() {
            return this == REGISTERS || this == THREAD_SCRATCH;
        }

        public boolean isOnChip() {
            return this == REGISTERS || this == SHARED;
        }
    }
}
