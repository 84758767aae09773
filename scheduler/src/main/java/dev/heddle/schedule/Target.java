package dev.heddle.schedule;

import java.util.Locale;

/** The device whose limits a program must fit. More will be added. */
public enum Target {
    SM_80(163),
    SM_90(227);

    private final int sharedKilobytes;

    Target(int sharedKilobytes) {
        this.sharedKilobytes = sharedKilobytes;
    }

    public int maxThreadsPerBlock() {
        return 1024;
    }

    /** The most shared memory that one block can opt in to. */
    public int maxSharedBytes() {
        return sharedKilobytes * 1024;
    }

    /** The largest extent of a block or thread dimension. */
    public long maxExtent(ParallelType dimension) {
        return switch (dimension) {
            case BIDx -> Integer.MAX_VALUE;
            case BIDy, BIDz -> 65_535;
            case TIDx, TIDy -> 1024;
            case TIDz -> 64;
            case Unroll, Vectorize, Serial -> Long.MAX_VALUE;
        };
    }

    /** The name that {@code nvcc -arch} takes. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
