package dev.heddle.codegen;

import java.util.List;
import java.util.Locale;

/**
 * A fault that a checked run met in a kernel.
 *
 * @param block x, y and z of the first block that met it; empty if no block is to blame
 * @param thread x, y and z of the first thread that met it; empty if no thread is to blame
 */
public record Finding(Kind kind, String kernel, String buffer, List<Long> block, List<Long> thread, String message) {
    /** What went wrong. More will be added. */
    public enum Kind {
        OUT_OF_BOUNDS,
        MISALIGNED,
        UNDEFINED_VALUE,
        UNWRITTEN_OUTPUT;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    @Override
    public String toString() {
        return kernel + (block.isEmpty() ? "" : ", block " + block + ", thread " + thread) + ": " + kind + ": "
                + message;
    }
}
