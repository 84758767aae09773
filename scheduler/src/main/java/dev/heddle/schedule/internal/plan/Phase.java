package dev.heddle.schedule.internal.plan;

import dev.heddle.schedule.ParallelType;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * When and where a task runs.
 *
 * @param elections the grid reductions that it waits for, outermost first, each as the block dimensions that it spans.
 *     Along those dimensions the task runs only in the block that finished last
 */
public record Phase(int kernel, List<Set<ParallelType>> elections) {
    static Phase startOf(int kernel) {
        return new Phase(kernel, List.of());
    }

    Phase afterElection(Set<ParallelType> dimensions) {
        return new Phase(
                kernel, Stream.concat(elections.stream(), Stream.of(dimensions)).toList());
    }

    public boolean isElectedAlong(ParallelType dimension) {
        return elections.stream().anyMatch(election -> election.contains(dimension));
    }

    /** Whether every block that runs this phase ran {@code earlier} too. */
    boolean continues(Phase earlier) {
        return elections.size() >= earlier.elections.size()
                && elections.subList(0, earlier.elections.size()).equals(earlier.elections);
    }
}
