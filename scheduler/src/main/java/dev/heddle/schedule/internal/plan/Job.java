package dev.heddle.schedule.internal.plan;

import dev.heddle.schedule.ParallelType;
import dev.heddle.schedule.internal.StageState;
import dev.heddle.schedule.internal.Task;
import java.util.Optional;
import java.util.Set;

/**
 * A task with all that planning settled for it.
 *
 * @param home where readers in its own kernel find it, if it has any
 * @param accumulator where a reduction adds up. Its depth is that of the outermost serial reduction loop
 * @param published whether it is written out in row-major order, as an output or for a later kernel
 * @param replicated the dimensions that do not tell its elements apart, but along which its readers each need a copy
 */
public record Job(
        Task task,
        Phase phase,
        Optional<Home> home,
        Optional<Home> accumulator,
        boolean published,
        boolean finishesGridReduction,
        Set<ParallelType> replicated) {
    public StageState stage() {
        return task.stage();
    }

    public String name() {
        return task.name();
    }
}
