package dev.heddle.schedule.internal;

import dev.heddle.ir.Diagnostic;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Folds unnamed pointwise stages into their consumers, once for each place that they are read at. */
public final class Folding {
    /** Each reshape after a permutation multiplies the size of an index. */
    private static final int MAX_LINEAGE = 4096;

    private final Stages stages;
    private final List<Task.Step> body = new ArrayList<>();
    private final Map<Source, Integer> computed = new HashMap<>();

    private Folding(Stages stages) {
        this.stages = stages;
    }

    /** The stages that an output needs and that are not folded, each after its producers. */
    public static List<Task> tasks(Stages stages) {
        Set<String> live = stages.live();
        return stages.all().stream()
                .filter(stage -> live.contains(stage.name()) && !stage.isInput() && !stage.isFolded())
                .map(stage -> new Folding(stages).fold(stage))
                .toList();
    }

    private Task fold(StageState stage) {
        List<Source> operands = stage.computation().sources();
        operands.forEach(this::compute);
        if (stage.isReduction() || stage.computation() instanceof Computation.Cache) {
            return new Task(stage, List.copyOf(body), positions(operands));
        }
        body.add(step(stage, operands));
        return new Task(stage, List.copyOf(body), List.of(body.size() - 1));
    }

    /** Depth first on a stack of its own, since chains can be thousands of operations long. */
    private void compute(Source wanted) {
        Deque<Source> pending = new ArrayDeque<>(List.of(wanted));
        while (!pending.isEmpty()) {
            Source source = pending.element();
            if (computed.containsKey(source)) {
                pending.pop();
            } else if (source instanceof Source.Read read
                    && stages.get(read.producer()).isFolded()) {
                StageState folded = stages.get(read.producer());
                List<Source> operands = operandsAt(folded, read.at());
                if (computed.keySet().containsAll(operands)) {
                    add(source, step(folded, operands));
                } else {
                    operands.reversed().forEach(pending::push);
                }
            } else {
                add(source, new Task.Fetch(source));
            }
        }
    }

    private static List<Source> operandsAt(StageState folded, List<Axis> at) {
        Map<Axis, Axis> place = new HashMap<>();
        for (int axis = 0; axis < at.size(); axis++) {
            if (at.get(axis).lineage(List.of()).skip(MAX_LINEAGE).findAny().isPresent()) {
                throw Diagnostic.Code.LIMIT.error(
                        "too many reshapes are folded into one index at `%s`; keep it apart with %s.storeIn(global)",
                        folded.name(), folded.name());
            }
            place.put(folded.domain().own().get(axis), at.get(axis));
        }
        return folded.computation().sources().stream()
                .map(source -> source instanceof Source.Read(String producer, List<Axis> axes, int part)
                        ? new Source.Read(
                                producer,
                                axes.stream().map(axis -> axis.replace(place)).toList(),
                                part)
                        : source)
                .toList();
    }

    private List<Integer> positions(List<Source> operands) {
        return operands.stream()
                .map(operand -> Objects.requireNonNull(computed.get(operand)))
                .toList();
    }

    private Task.Step step(StageState stage, List<Source> operands) {
        List<Integer> positions = positions(operands);
        return stage.computation() instanceof Computation.Apply apply
                ? new Task.Apply(stage, apply.operator(), positions)
                : new Task.Cast(stage, positions.getFirst());
    }

    private void add(Source source, Task.Step step) {
        computed.put(source, body.size());
        body.add(step);
    }
}
