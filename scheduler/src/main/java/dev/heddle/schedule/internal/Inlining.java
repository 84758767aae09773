package dev.heddle.schedule.internal;

import dev.heddle.ir.HeddleException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Places every intermediate as deep in its consumers' loops as is legal, using only loops that already match. */
final class Inlining {
    private record Reader(String stage, Source.Read read) {}

    private Stages stages;

    private Inlining(Stages stages) {
        this.stages = stages;
    }

    static Stages most(Stages stages) {
        Inlining inlining = new Inlining(stages);
        Set<String> live = stages.live();
        // First along every edge, so that a folded stage is in place if a later statement names it.
        inlining.placeAll(stages.all().stream()
                .filter(stage -> live.contains(stage.name()))
                .flatMap(stage -> stage.computation().reads().stream().map(read -> new Reader(stage.name(), read))));
        // Then through folded stages, whose own loops may not match.
        inlining.placeAll(Folding.tasks(stages).stream()
                .flatMap(task -> task.reads().stream().map(read -> new Reader(task.name(), read))));
        return inlining.stages;
    }

    private void placeAll(Stream<Reader> edges) {
        Map<String, List<Reader>> readers =
                edges.collect(Collectors.groupingBy(reader -> reader.read().producer()));
        for (StageState listed : stages.all().reversed()) {
            List<Reader> own = readers.get(listed.name());
            if (own != null && !listed.isOutput()) {
                StageState stage = stages.get(listed.name());
                int depth = own.stream()
                        .mapToInt(reader -> matchingDepth(stage, reader))
                        .min()
                        .orElseThrow();
                while (depth > 0 && !tryToPlace(stage, own, depth)) {
                    depth--;
                }
            }
        }
    }

    private int matchingDepth(StageState stage, Reader reader) {
        Alignment alignment = new Alignment(stage, reader.read());
        List<Loop> theirs = stages.get(reader.stage()).loops();
        return (int) IntStream.range(0, Math.min(stage.loops().size(), theirs.size()))
                .takeWhile(position -> !stage.reduces(stage.loops().get(position))
                        && alignment.align(
                                stage.loops().get(position).axis(),
                                theirs.get(position).axis()))
                .count();
    }

    private boolean tryToPlace(StageState stage, List<Reader> readers, int depth) {
        Stages trial = stages.copy();
        try {
            readers.forEach(reader -> Bindings.joinLoops(trial, stage.name(), reader.stage(), depth));
            Legality.check(trial);
        } catch (HeddleException _) {
            return false;
        }
        stages = trial;
        return true;
    }
}
