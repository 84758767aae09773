package dev.heddle.schedule.internal;

import dev.heddle.ir.Diagnostic.Code;
import dev.heddle.ir.HeddleException;
import java.util.List;

/** The conditions that every schedule meets after every step. Lowering is correct for any state that meets them. */
final class Legality {
    private Legality() {}

    static void check(Stages stages) {
        stages.all().forEach(Bindings::requireEachDimensionOnce);
        stages.all().stream().filter(StageState::isScan).forEach(ScanLoops::of);
        checkPlacements(stages);
    }

    /** A step that places nothing can still upset an earlier placement, by naming a folded stage or adding a copy. */
    static void checkAfter(Step step, Stages stages) {
        stages.all().forEach(Bindings::requireEachDimensionOnce);
        stages.all().stream().filter(StageState::isScan).forEach(ScanLoops::requireMendable);
        try {
            checkPlacements(stages);
        } catch (HeddleException refusal) {
            throw refusal.diagnostic().code() == Code.SCHEDULE
                    ? Code.SCHEDULE.error(
                            "%s; before the computeAt or inlineMost, call %s",
                            refusal.diagnostic().message(), step.print())
                    : refusal;
        }
    }

    private static void checkPlacements(Stages stages) {
        if (stages.all().stream().anyMatch(stage -> stage.shared() > 0)) {
            List<Task> tasks = Folding.tasks(stages);
            for (Task task : tasks) {
                task.reads().forEach(read -> requireAvailable(stages.get(read.producer()), task.stage(), read));
            }
            Nest.of(tasks);
        }
    }

    /** Inside the loops that they share, a reader may only need what its producer finishes in the same trip. */
    private static void requireAvailable(StageState producer, StageState reader, Source.Read read) {
        Alignment alignment = new Alignment(producer, read);

        for (int position = 0; position < producer.commonDepth(reader); position++) {
            Loop loop = producer.loops().get(position);
            if (producer.reduces(loop)) {
                throw Code.SCHEDULE.error(
                        "`%s` would read `%s` inside axis %d, before that reduction ends",
                        reader.name(), producer, position);
            }
            if (!alignment.align(loop.axis(), reader.loops().get(position).axis())) {
                throw Code.SCHEDULE.error(
                        "`%s` would share axis %d of `%s`, but needs elements from other trips of that loop",
                        reader.name(), position, producer);
            }
        }
    }
}
