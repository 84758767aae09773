package dev.heddle.codegen;

import java.util.List;

/**
 * One kernel launch of a {@link Program}.
 *
 * @param kernel the function's name in the CUDA source
 * @param grid the number of blocks along x, y and z
 * @param block the number of threads along x, y and z
 * @param sharedBytes the dynamic shared memory
 * @param cooperative whether all blocks must be resident at once, because they wait for each other
 */
public record Launch(String kernel, List<Long> grid, List<Long> block, long sharedBytes, boolean cooperative) {
    public long blocks() {
        return grid.stream().reduce(1L, Math::multiplyExact);
    }

    /** The threads in each block. */
    public int threads() {
        return Math.toIntExact(block.stream().reduce(1L, Math::multiplyExact));
    }
}
