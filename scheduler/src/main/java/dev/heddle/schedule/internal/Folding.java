package dev.heddle.schedule.internal;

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
        if (!stage.isReduction()) {
            body.add(step(stage, operands));
        }
        return new Task(stage, List.copyOf(body));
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
        List<Axis> own = folded.domain().own();
        return folded.computation().sources().stream()
                .map(source -> source instanceof Source.Read(String producer, List<Axis> axes)
                        ? new Source.Read(
                                producer,
                                axes.stream()
                                        .map(axis -> own.contains(axis) ? at.get(own.indexOf(axis)) : axis)
                                        .toList())
                        : source)
                .toList();
    }

    private Task.Step step(StageState stage, List<Source> operands) {
        List<Integer> positions = operands.stream()
                .map(operand -> Objects.requireNonNull(computed.get(operand)))
                .toList();
        return stage.computation() instanceof Computation.Apply apply
                ? new Task.Apply(stage, apply.operator(), positions)
                : new Task.Cast(stage, positions.getFirst());
    }

    private void add(Source source, Task.Step step) {
        computed.put(source, body.size());
        body.add(step);
    }
}
