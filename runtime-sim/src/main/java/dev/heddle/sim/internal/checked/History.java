package dev.heddle.sim.internal.checked;

import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * For each cell of some memory, its last write and enough of the reads since to find any race. Two reads are enough:
 * a write that is ordered after the latest, and after one by another block or else another thread, is after them all.
 */
final class History {
    /** An access that the current one races with. */
    record Conflict(Access access, int thread, String reason) {}

    /** One remembered access for each cell. The arrays appear on first use, as most buffers are only read or written. */
    private final class Slot {
        private @Nullable Access[] accesses = {};
        private short[] threads = {};

        @Nullable
        Access access(int cell) {
            return accesses.length == 0 ? null : accesses[cell];
        }

        void set(int cell, @Nullable Access access, int thread) {
            if (accesses.length == 0 && access != null) {
                accesses = new Access[cells];
                threads = new short[cells];
            }
            if (accesses.length > 0) {
                accesses[cell] = access;
                threads[cell] = (short) thread;
            }
        }

        @Nullable
        Conflict conflict(int cell, Access now, int thread) {
            Access earlier = access(cell);
            if (earlier == null || earlier.era() != now.era()) {
                return null;
            }
            String reason = now.block().disorder(earlier, threads[cell], thread);
            return reason == null ? null : new Conflict(earlier, threads[cell], reason);
        }
    }

    private final int cells;
    private final Slot write = new Slot();
    private final Slot latestRead = new Slot();
    private final Slot otherRead = new Slot();

    History(long cells) {
        this.cells = Math.toIntExact(cells);
    }

    void clear() {
        Stream.of(write, latestRead, otherRead).forEach(slot -> Arrays.fill(slot.accesses, null));
    }

    @Nullable
    Access lastWrite(int cell) {
        return write.access(cell);
    }

    @Nullable
    Conflict read(int cell, Access access, int thread) {
        Access other = otherRead.access(cell);
        boolean keepsOtherBlock =
                other != null && other.era() == access.era() && !other.block().equals(access.block());
        Conflict unordered = latestRead.conflict(cell, access, thread);
        if (unordered != null && !keepsOtherBlock) {
            otherRead.set(cell, unordered.access(), unordered.thread());
        }
        latestRead.set(cell, access, thread);
        return write.conflict(cell, access, thread);
    }

    @Nullable
    Conflict write(int cell, Access access, int thread) {
        Conflict conflict = write.conflict(cell, access, thread);
        conflict = conflict != null ? conflict : latestRead.conflict(cell, access, thread);
        conflict = conflict != null ? conflict : otherRead.conflict(cell, access, thread);
        write.set(cell, access, thread);
        return conflict;
    }
}
