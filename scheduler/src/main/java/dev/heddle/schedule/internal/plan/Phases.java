package dev.heddle.schedule.internal.plan;

import dev.heddle.schedule.Memory;
import dev.heddle.schedule.ParallelType;
import dev.heddle.schedule.internal.Task;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Runs each task as early as its producers allow: in their kernel, unless it needs what another block wrote. */
final class Phases {
    private Phases() {}

    /** Assigns phases. Readers of the {@code exported} tasks go in later kernels even if no block boundary demands it. */
    static Map<String, Phase> assign(GridReductions work, Map<String, List<Edge>> reads, Set<String> exported) {
        Map<String, Phase> phases = new HashMap<>();
        for (Task task : work.tasks()) {
            List<Phase> earliest = new ArrayList<>(List.of(Phase.startOf(0)));
            for (Edge edge : reads.getOrDefault(task.name(), List.of())) {
                Phase written =
                        Objects.requireNonNull(phases.get(edge.producer().name()));
                Set<ParallelType> span = work.spans().get(edge.producer().name());
                if (span != null) {
                    earliest.add(written.afterElection(span));
                } else if (edge.crossesBlocks()
                        || exported.contains(edge.producer().name())) {
                    earliest.add(Phase.startOf(written.kernel() + 1));
                } else if (needsOtherBlocks(task, written)) {
                    boolean endsKernel = edge.producer().marks().memory().equals(Optional.of(Memory.GLOBAL));
                    earliest.add(endsKernel ? Phase.startOf(written.kernel() + 1) : written.nextRound());
                } else {
                    earliest.add(written);
                }
            }
            phases.put(task.name(), afterAll(earliest));
        }
        return phases;
    }

    /** Only the elected block has the result of a grid reduction, so readers in the others have to wait for it. */
    private static boolean needsOtherBlocks(Task reader, Phase written) {
        return reader.stage().loops().stream().anyMatch(loop -> written.isElectedAlong(loop.binding()));
    }

    private static Phase afterAll(List<Phase> phases) {
        Phase latest = Collections.max(
                phases,
                Phase.BY_ROUND.thenComparingInt(phase -> phase.elections().size()));
        // Separate elections may choose different blocks, and then no block has both results.
        boolean reachable =
                phases.stream().allMatch(phase -> Phase.BY_ROUND.compare(phase, latest) < 0 || latest.continues(phase));
        return reachable ? latest : Phase.startOf(latest.kernel() + 1);
    }
}
