package dev.heddle.schedule.internal;

import dev.heddle.schedule.IntExpr;
import dev.heddle.schedule.ParallelType;
import java.util.List;
import java.util.Optional;

/** One statement of a schedule. Stages go by name, so that a step can be printed and replayed. */
public sealed interface Step {
    String stage();

    record Split(String stage, IntExpr axis, IntExpr factor, boolean inner) implements Step {}

    record Merge(String stage, IntExpr outer, Optional<IntExpr> inner) implements Step {}

    record Reorder(String stage, List<IntExpr> order) implements Step {}

    record Factor(String stage, List<IntExpr> axes, String partial) implements Step {}

    record Place(String stage, String consumer, IntExpr position, boolean bestEffort) implements Step {}

    record Parallelize(String stage, IntExpr axis, ParallelType binding) implements Step {}

    record ParallelizeAllLike(String stage) implements Step {}

    default String print() {
        return switch (this) {
            case Split split ->
                "%s.split(%s, %s%s)"
                        .formatted(stage(), split.axis(), split.factor(), split.inner() ? "" : ", inner=false");
            case Merge merge ->
                "%s.merge(%s%s)"
                        .formatted(
                                stage(),
                                merge.outer(),
                                merge.inner().map(inner -> ", " + inner).orElse(""));
            case Reorder reorder -> "%s.reorder(%s)".formatted(stage(), reorder.order());
            case Factor factor -> "%s = %s.rFactor(%s)".formatted(factor.partial(), stage(), factor.axes());
            case Place place ->
                "%s.computeAt(%s, %s%s)"
                        .formatted(
                                stage(),
                                place.consumer(),
                                place.position(),
                                place.bestEffort() ? ", bestEffort=true" : "");
            case Parallelize bind -> "%s.axis(%s).parallelize(%s)".formatted(stage(), bind.axis(), bind.binding());
            case ParallelizeAllLike _ -> stage() + ".parallelizeAllLike()";
        };
    }
}
