package dev.heddle.schedule.internal;

import dev.heddle.ir.Diagnostic;
import dev.heddle.ir.Diagnostic.Code;
import dev.heddle.ir.Fusion;
import dev.heddle.ir.HeddleException;
import dev.heddle.ir.internal.Names;
import dev.heddle.schedule.IntExpr;
import dev.heddle.schedule.Memory;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Carries out one step on a copy of the stages. */
public final class Stepper {
    private static final Pattern ENDS_WITH_CALL = Pattern.compile("\\.\\w+\\([^()]*\\)$");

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
            return attempt(step, before, fusion, parameters);
        } catch (HeddleException refusal) {
            Diagnostic diagnostic = refusal.diagnostic();
            // Most refusals know their own remedy, and already end with that call.
            boolean wantsRemedy = (diagnostic.code() == Code.AXIS || diagnostic.code() == Code.SCHEDULE)
                    && !ENDS_WITH_CALL.matcher(diagnostic.message()).find();
            throw Repairs.of(step, before)
                    .filter(repair -> wantsRemedy && works(repair, before, fusion, parameters))
                    .findFirst()
                    .map(repair -> diagnostic.code().error("%s; try %s", diagnostic.message(), repair.print()))
                    .orElse(refusal);
        }
    }

    private static boolean works(Step step, Stages before, Fusion fusion, Map<String, Long> parameters) {
        try {
            attempt(step, before, fusion, parameters);
            return true;
        } catch (HeddleException _) {
            return false;
        }
    }

    private static Stages attempt(Step step, Stages before, Fusion fusion, Map<String, Long> parameters) {
        try {
            Stages after = switch (step) {
                case Step.InlineMost _ -> Inlining.most(before);
                case Step.OnStage call -> new Stepper(before.copy(), fusion, parameters).apply(call);
            };
            // A placement has checked each depth that it tried.
            if (!(step instanceof Step.Place)) {
                Legality.checkAfter(step, after);
            }
            return after;
        } catch (ArithmeticException _) {
            throw Code.LIMIT.error("`%s` makes an extent that does not fit 64 bits; use smaller factors", step.print());
        }
    }

    private Stages apply(Step.OnStage step) {
        StageState stage = name(step.stage());
        if (stage.isInput() && !(step instanceof Step.Place) && !(step instanceof Step.CacheAfter)) {
            throw Code.SCHEDULE.error(
                    "`%s` is an input, which has no loop axes and stays where it is; schedule the copy from %s.cacheAfter()",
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
            case Step.Factor factor -> RFactor.apply(stages, stage, axes(factor.axes()), unused(factor.made()));
            case Step.Parallelize bind -> Bindings.parallelize(stages, stage, axis(bind.axis()), bind.binding());
            case Step.CacheAfter cache -> Caches.after(stages, stage, unused(cache.made()));
            case Step.CacheBefore cache -> Caches.before(stages, stage, unused(cache.made()));
            case Step.StoreIn store -> storeIn(stage, store.memory());
            case Step.Propagate _ -> Propagation.apply(stages, stage);
            case Step.ParallelizeAllLike _ -> Bindings.parallelizeAllLike(stages, stage);
            case Step.Distribute distribute ->
                LayoutInference.distribute(stages, stage, distribute.layout().evaluate(this::counts));
            case Step.Swizzling swizzle ->
                LayoutInference.swizzle(
                        stages,
                        stage,
                        new Swizzle(
                                swizzle.vec().evaluate(parameters),
                                swizzle.perPhase().evaluate(parameters),
                                swizzle.maxPhase().evaluate(parameters),
                                axes(swizzle.order())));
            case Step.Place place -> {
                return ComputeAt.apply(
                        stages, stage, name(place.consumer()), axis(place.position()), place.bestEffort());
            }
        }
        return stages;
    }

    private void storeIn(StageState stage, Memory memory) {
        if (stage.isOutput() && memory != Memory.GLOBAL) {
            throw Code.SCHEDULE.error(
                    "`%s` is an output, which lives in global memory; use %s.cacheBefore().storeIn(%s)",
                    stage.name(), stage.name(), memory);
        }
        stages.put(stage.marked(marks -> marks.storedIn(memory)));
        LayoutInference.requireShared(stages.get(stage.name()));
    }

    private StageState name(String name) {
        if (fusion.tensors().stream()
                .anyMatch(tensor -> tensor.isScalar() && tensor.name().equals(name))) {
            throw Code.TYPE.error("`%s` is a scalar, and only tensors are scheduled", name);
        }
        stages.put(stages.get(name).marked(Marks::withName));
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

    private List<Integer> counts(List<IntExpr> expressions) {
        return expressions.stream()
                .map(count -> Math.toIntExact(count.evaluate(parameters)))
                .toList();
    }

    private List<Integer> axes(List<IntExpr> expressions) {
        return expressions.stream().map(this::axis).toList();
    }
}
