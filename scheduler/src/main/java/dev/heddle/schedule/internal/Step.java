package dev.heddle.schedule.internal;

import dev.heddle.schedule.IntExpr;
import dev.heddle.schedule.Memory;
import dev.heddle.schedule.ParallelType;
import java.util.List;
import java.util.Optional;

/** One statement of a schedule. Stages go by name, so that a step can be printed and replayed. */
public sealed interface Step {
    /** A step that is a call on one stage. */
    sealed interface OnStage extends Step {
        String stage();
    }

    /** A step that makes a new stage. */
    sealed interface Making extends OnStage {
        String made();
    }

    record Split(String stage, IntExpr axis, IntExpr factor, boolean inner) implements OnStage {}

    record Merge(String stage, IntExpr outer, Optional<IntExpr> inner) implements OnStage {}

    record Reorder(String stage, List<IntExpr> order) implements OnStage {}

    record Factor(String stage, List<IntExpr> axes, String made) implements Making {}

    record CacheAfter(String stage, String made) implements Making {}

    record CacheBefore(String stage, String made) implements Making {}

    record Place(String stage, String consumer, IntExpr position, boolean bestEffort) implements OnStage {}

    record StoreIn(String stage, Memory memory) implements OnStage {}

    record Propagate(String stage) implements OnStage {}

    record Parallelize(String stage, IntExpr axis, ParallelType binding) implements OnStage {}

    record ParallelizeAllLike(String stage) implements OnStage {}

    record Distribute(String stage, WrittenLayout layout) implements OnStage {}

    record Swizzling(String stage, IntExpr vec, IntExpr perPhase, IntExpr maxPhase, List<IntExpr> order)
            implements OnStage {}

    record InlineMost() implements Step {}

    default String print() {
        String call = switch (this) {
            case Split split ->
                "split(%s, %s%s)".formatted(split.axis(), split.factor(), split.inner() ? "" : ", inner=false");
            case Merge merge ->
                "merge(%s%s)"
                        .formatted(
                                merge.outer(),
                                merge.inner().map(inner -> ", " + inner).orElse(""));
            case Reorder reorder -> "reorder(%s)".formatted(reorder.order());
            case Factor factor -> "rFactor(%s)".formatted(factor.axes());
            case CacheAfter _ -> "cacheAfter()";
            case CacheBefore _ -> "cacheBefore()";
            case Place place ->
                "computeAt(%s, %s%s)"
                        .formatted(place.consumer(), place.position(), place.bestEffort() ? ", bestEffort=true" : "");
            case StoreIn store -> "storeIn(%s)".formatted(store.memory());
            case Propagate _ -> "propagate()";
            case Parallelize bind -> "axis(%s).parallelize(%s)".formatted(bind.axis(), bind.binding());
            case ParallelizeAllLike _ -> "parallelizeAllLike()";
            case Distribute distribute -> "distribute(%s)".formatted(distribute.layout());
            case Swizzling swizzle ->
                "swizzle(%s, %s, %s, %s)"
                        .formatted(swizzle.vec(), swizzle.perPhase(), swizzle.maxPhase(), swizzle.order());
            case InlineMost _ -> "inlineMost()";
        };
        return (this instanceof Making making ? making.made() + " = " : "")
                + (this instanceof OnStage on ? on.stage() + "." : "")
                + call;
    }
}
