package dev.heddle.codegen;

import java.util.Map;
import java.util.SortedMap;

/**
 * The counters of one launch.
 *
 * @param countedBlocks fewer than the launch has, if the counters are scaled up from a sample
 * @param occupancy the share of a multiprocessor's warps that its resident blocks fill, if registers set no lower limit
 * @param byLine for each statement that counted anything, by its line in {@link Program#cuda()}
 * @param byBuffer the memory accesses alone, by the buffer's name
 */
public record KernelCounters(
        Launch launch,
        long countedBlocks,
        double occupancy,
        Counters total,
        SortedMap<Integer, Counters> byLine,
        Map<String, Counters> byBuffer) {
    public boolean isSampled() {
        return countedBlocks < launch.blocks();
    }
}
