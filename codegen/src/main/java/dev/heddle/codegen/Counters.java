package dev.heddle.codegen;

/**
 * What some code would do on a GPU, as counted by a checked run. More may be added.
 *
 * @param bytes what threads load from and store to global memory. No cache is taken into account
 * @param sectors the aligned runs of 32 bytes that each warp's global access touches
 * @param accesses the loads and stores of global and shared memory, one for each warp
 * @param bankConflicts the passes of shared memory beyond those that an access needs at the least
 * @param branches the guards tested, one for each warp
 * @param divergentBranches those that part a warp's lanes
 * @param barriers one for each block
 * @param operations arithmetic, conversions and shuffles, one for each thread. Index arithmetic is left out
 */
public record Counters(
        long bytes,
        long sectors,
        long accesses,
        long bankConflicts,
        long branches,
        long divergentBranches,
        long barriers,
        long operations) {
    public static final int SECTOR_BYTES = 32;
}
