package dev.heddle.schedule.internal;

import dev.heddle.ir.Diagnostic.Code;
import dev.heddle.ir.Fusion;
import dev.heddle.ir.internal.Names;
import dev.heddle.schedule.IntExpr;
import java.util.List;
import java.util.Map;

/** Carries out one step on a copy of the stages. */
public final class Stepper {
    private final Stages stages;
    private final Fusion fusion;
    private final Map<String, Long> parameters;

    private Stepper(Stages stages, Fusion fusion, Map<String, Long> parameters) {
        this.stages = stages;
        this.fusion = fusion;
        this.parameters = parameters;
    }

    public static Stages after(Step step, Stages before, Fusion fusion, Map<String, Long> parameters) {
        try {
            Stages after = new Stepper(before.copy(), fusion, parameters).apply(step);
            Legality.check(after);
            return after;
        } catch (ArithmeticException _) {
            throw Code.LIMIT.error("`%s` makes an extent that does not fit 64 bits; use smaller factors", step.print());
        }
    }

    private Stages apply(Step step) {
        StageState stage = name(step.stage());
        if (stage.isInput() && !(step instanceof Step.Place)) {
            throw Code.SCHEDULE.error(
                    "`%s` is an input, which has no loop axes; schedule a tensor that reads it, such as copy(%s)",
                    stage.name(), stage.name());
        }
        switch (step) {
            case Step.Split split ->
                Transforms.split(
                        stages, stage, axis(split.axis()), split.factor().evaluate(parameters), split.inner());
            case Step.Merge merge ->
                Transforms.merge(
                        stages, stage, axis(merge.outer()), merge.inner().map(this::axis));
            case Step.Reorder reorder -> Transforms.reorder(stages, stage, axes(reorder.order()));
            case Step.Factor factor -> RFactor.apply(stages, stage, axes(factor.axes()), unused(factor.partial()));
            case Step.Parallelize bind -> Bindings.parallelize(stages, stage, axis(bind.axis()), bind.binding());
            case Step.ParallelizeAllLike _ -> Bindings.parallelizeAllLike(stages, stage);
            case Step.Place place -> {
                return ComputeAt.apply(
                        stages, stage, name(place.consumer()), axis(place.position()), place.bestEffort());
            }
        }
        return stages;
    }

    private StageState name(String name) {
        if (fusion.tensors().stream()
                .anyMatch(tensor -> tensor.isScalar() && tensor.name().equals(name))) {
            throw Code.TYPE.error("`%s` is a scalar, and only tensors are scheduled", name);
        }
        stages.put(stages.get(name).markedNamed());
        return stages.get(name);
    }

    private String unused(String name) {
        if (stages.names().contains(Names.check(name))
                || fusion.symbols().contains(name)
                || parameters.containsKey(name)) {
            throw Code.NAME.error("`%s` is already defined; a name is assigned once, so choose another", name);
        }
        return name;
    }

    private int axis(IntExpr expression) {
        long value = expression.evaluate(parameters);
        if (value != (int) value) {
            throw Code.AXIS.error("axis %d is out of range", value);
        }
        return (int) value;
    }

    private List<Integer> axes(List<IntExpr> expressions) {
        return expressions.stream().map(this::axis).toList();
    }
}
