package dev.heddle.schedule.internal;

import dev.heddle.ir.Diagnostic.Code;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The primitives that put a copy after or before a stage. */
final class Caches {
    private Caches() {}

    static void after(Stages stages, StageState stage, String name) {
        Set<String> consumers = stages.consumers().getOrDefault(stage.name(), Set.of());
        if (stage.marks().placed()) {
            throw Code.SCHEDULE.error(
                    "`%s` is already placed in its consumers' loops, and a copy would not be; before the computeAt, call %s.cacheAfter()",
                    stage, stage.name());
        }
        List<Axis> roots =
                Axis.roots(stage.domain().own().stream().map(Axis::extent).toList());
        stages.insertAfter(
                stage.name(),
                new StageState(
                        name,
                        stage.types(),
                        new Computation.Copy(
                                Source.whole(stage.name(), roots, stage.types().size())),
                        Domain.of(roots),
                        Map.of(),
                        roots.stream().map(stages::newLoop).toList(),
                        Marks.NAMED));
        for (String consumer : consumers) {
            StageState reader = stages.get(consumer);
            stages.put(reader.computing(reader.computation()
                    .withReads(read -> read.producer().equals(stage.name())
                            ? new Source.Read(name, read.at(), read.part())
                            : read)));
        }
    }

    /** The copy stays in the loops that the stage shares, up to its first reduction axis. */
    static void before(Stages stages, StageState stage, String name) {
        int outside = (int) stage.loops().stream()
                .limit(stage.shared())
                .takeWhile(loop -> !stage.reduces(loop))
                .count();
        List<Loop> loops = new ArrayList<>(stage.loops().subList(0, outside));
        stage.loops().stream()
                .skip(outside)
                .filter(loop -> !stage.reduces(loop))
                .forEach(loop -> loops.add(stages.newLoop(loop.axis()).bound(loop.binding())));
        List<Axis> own = stage.domain().own();
        stages.insertBefore(
                stage.name(),
                new StageState(
                        name,
                        stage.types(),
                        stage.computation(),
                        stage.domain(),
                        Map.of(),
                        stage.loops(),
                        Marks.NAMED.sharing(stage.shared(), stage.marks().placed())));
        stages.put(new StageState(
                stage.name(),
                stage.types(),
                new Computation.Copy(Source.whole(name, own, stage.types().size())),
                Domain.of(own),
                stage.outputs(),
                loops,
                stage.marks()
                        .unplaced()
                        .sharing(outside, outside > 0 && stage.marks().placed())));
    }
}
