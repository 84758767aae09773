package dev.heddle.schedule;

import dev.heddle.ir.internal.Internal;
import java.util.List;

/** How the trips of a loop are run. More may be added. */
public enum ParallelType {
    BIDx,
    BIDy,
    BIDz,
    TIDx,
    TIDy,
    TIDz,
    /** A serial loop that is unrolled. It needs a constant extent. */
    Unroll,
    /** An unrolled loop whose loads and stores are widened where they can be. It needs a constant extent. */
    Vectorize,
    Serial;

    /** The dimensions of the grid, x first. */
    @Internal
    public static final List<ParallelType> BLOCKS = List.of(BIDx, BIDy, BIDz);

    /** The dimensions of a block, x first. */
    @Internal
    public static final List<ParallelType> THREADS = List.of(TIDx, TIDy, TIDz);

    public boolean isBlock() {
        return BLOCKS.contains(this);
    }

    public boolean isThread() {
        return THREADS.contains(this);
    }

    /** Whether this is a block or thread dimension. */
    public boolean isParallel() {
        return isBlock() || isThread();
    }
}
