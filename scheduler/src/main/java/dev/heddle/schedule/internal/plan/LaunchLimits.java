package dev.heddle.schedule.internal.plan;

import dev.heddle.ir.Diagnostic;
import dev.heddle.ir.HeddleException;
import dev.heddle.ir.Signature;
import dev.heddle.schedule.ParallelType;
import dev.heddle.schedule.Schedule;
import dev.heddle.schedule.Target;
import dev.heddle.schedule.internal.Loop;
import dev.heddle.schedule.internal.Task;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Refuses a launch that the device cannot make. */
final class LaunchLimits {
    private LaunchLimits() {}

    static void check(Geometry geometry, List<Task> tasks, Schedule schedule, Target target, Signature signature) {
        for (ParallelType dimension : Geometry.DIMENSIONS) {
            if (geometry.size(dimension) > target.maxExtent(dimension)) {
                throw refuse(
                        schedule,
                        dimension,
                        Diagnostic.Code.LAUNCH.error(
                                "%s, but %s allows %s at most %d; split the axis and bind a smaller piece",
                                widest(dimension, geometry, tasks, signature),
                                target,
                                dimension,
                                target.maxExtent(dimension)));
            }
        }
        if (geometry.threads() > target.maxThreadsPerBlock()) {
            List<ParallelType> used = ParallelType.THREADS.stream()
                    .filter(dimension -> geometry.size(dimension) > 1)
                    .toList();
            throw refuse(
                    schedule,
                    used.getLast(),
                    Diagnostic.Code.LAUNCH.error(
                            "a block would have %d threads, but %s allows %d: %s; split one and bind a smaller piece",
                            geometry.threads(),
                            target,
                            target.maxThreadsPerBlock(),
                            used.stream()
                                    .map(dimension -> widest(dimension, geometry, tasks, signature))
                                    .collect(Collectors.joining(" and "))));
        }
    }

    private static String widest(ParallelType dimension, Geometry geometry, List<Task> tasks, Signature signature) {
        for (Task task : tasks) {
            Optional<Loop> loop = task.stage()
                    .boundTo(dimension)
                    .filter(bound -> bound.axis().extent().evaluate(signature::size) == geometry.size(dimension));
            if (loop.isPresent()) {
                return "axis " + task.stage().loops().indexOf(loop.get()) + " of `" + task.stage() + "` has extent "
                        + geometry.size(dimension);
            }
        }
        throw new IllegalStateException("nothing is bound to " + dimension);
    }

    private static HeddleException refuse(Schedule schedule, ParallelType dimension, HeddleException refusal) {
        return schedule.whereBound(dimension).map(refusal::at).orElse(refusal);
    }
}
