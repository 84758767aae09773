package dev.heddle.codegen.internal.kernel;

import dev.heddle.ir.DType;
import org.jspecify.annotations.Nullable;

/**
 * A flat array. Its name is unique in the program.
 *
 * @param size in elements; for registers, of one thread, and for shared memory, of one block
 * @param reason why it exists and lives where it does
 * @param unwritten what an element is before anything writes it, for a finding to quote
 */
public record Buffer(String name, DType type, Kind kind, long size, String reason, String unwritten) {
    public enum Kind {
        INPUT,
        OUTPUT,
        /** Global memory that starts with any contents, and that one kernel writes for later ones. */
        SCRATCH,
        /** Scratch in which each block has a part of its own. */
        BLOCK_SCRATCH,
        /** Scratch in which each thread has a part of its own. */
        THREAD_SCRATCH,
        /** Scratch that other blocks of the same launch read, so its accesses are volatile. */
        EXCHANGE,
        /** Ticket counters: cleared once, and left cleared by each launch. */
        ZEROED,
        SHARED,
        REGISTERS;

        public boolean isGlobal() {
            return this != SHARED && this != REGISTERS;
        }
    }

    public static Buffer of(String name, DType type, Kind kind, long size, String reason) {
        return new Buffer(name, type, kind, size, reason, "an element of `" + name + "` that was never written");
    }

    public long bytes() {
        return Math.multiplyExact(size, type.bytes());
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Buffer buffer && name.equals(buffer.name);
    }
}
