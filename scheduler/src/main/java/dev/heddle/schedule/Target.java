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

    /** The warps that one multiprocessor holds, on every target. */
    @Internal
    public static final int RESIDENT_WARPS = 64;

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
        return residentBlocks(threads, sharedBytes, 1);
    }

    /** As {@link #residentBlocks(int, long)}, with the registers that each thread has. It is 0 if the launch would be refused. */
    public int residentBlocks(int threads, long sharedBytes, int registers) {
        int warps = Math.ceilDiv(threads, WARP);
        // Each of four partitions gives out 16,384 registers in lots of 256, and the system keeps 1 KB for each block.
        long byRegisters = 4 * (16_384 / (Math.ceilDiv((long) WARP * Math.max(1, registers), 256) * 256)) / warps;
        long byShared = (maxSharedBytes() + 1024) / (Math.ceilDiv(sharedBytes + 1024, 128) * 128);
        return (int) Math.min(Math.min(32, RESIDENT_WARPS / warps), Math.min(byRegisters, byShared));
    }

    /** The share of a multiprocessor's warps that {@link #residentBlocks(int, long, int)} fill. */
    public double occupancy(int threads, long sharedBytes, int registers) {
        return (double) residentBlocks(threads, sharedBytes, registers) * Math.ceilDiv(threads, WARP) / RESIDENT_WARPS;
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
    @Internal
    public Target architecture() {
        return this == JVM ? SM_90 : this;
    }

    /** The name on the command line. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
