package dev.heddle.schedule;

import dev.heddle.ir.internal.Internal;
import java.util.Locale;

/** The device that a program must fit, and that the automatic schedule is made for. More will be added. */
public enum Target {
    SM_80(163, 108),
    SM_90(227, 132),
/** The fast simulator. It has the limits of {@code sm_90}, but its automatic schedules suit a CPU's vectors and caches. */
JVM(227, 132);

    /** The threads in a warp, on every target. */
    @Internal
    public static final int WARP = 32;

    private final int sharedKilobytes;
    private final int multiprocessors;

    Target(int sharedKilobytes, int multiprocessors) {
        this.sharedKilobytes = sharedKilobytes;
        this.multiprocessors = multiprocessors;
    }

    /** The multiprocessors of an A100, or of an H100 SXM. */
    public int multiprocessors() {
        return multiprocessors;
    }

    /** How many blocks one multiprocessor holds at once, if the compiler keeps their registers few enough. */
    public int residentBlocks(int threads, long sharedBytes) {
        // The system keeps 1 KB for each block.
        long byShared = (maxSharedBytes() + 1024) / (Math.ceilDiv(sharedBytes + 1024, 128) * 128);
        return (int) Math.min(Math.min(32, 64 / Math.ceilDiv(threads, WARP)), byShared);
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

    /** The GPU whose limits these are. It prints as the name that {@code nvcc -arch} takes. */
public Target architecture() {
return this == JVM ? SM_90 : this;
}

/** The name on the command line. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
