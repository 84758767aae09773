package dev.heddle.schedule.internal;

import dev.heddle.ir.Pointwise;
import dev.heddle.ir.TensorView;
import java.util.List;
import java.util.function.UnaryOperator;

/** How a stage gets its values. */
public sealed interface Computation {
    record Input(TensorView parameter) implements Computation {}

    record Apply(Pointwise operator, List<Source> operands) implements Computation {}

    record Cast(Source operand) implements Computation {}

    /** A copy that a schedule made, with one operand for each value of an element. It is never folded. */
    record Cache(List<Source> operands) implements Computation {}

    /**
     * A reduction.
     *
     * @param operands one for each of the combiner's values or, if {@code ofProducts}, the two factors
     * @param isPartial whether rFactor made it, so that it keeps all the combiner's values for another to finish
     */
    record Reduce(Combiner combiner, List<Source> operands, boolean ofProducts, boolean isPartial)
            implements Computation {}

    default List<Source> sources() {
        return switch (this) {
            case Input _ -> List.of();
            case Apply apply -> apply.operands();
            case Cast cast -> List.of(cast.operand());
            case Cache cache -> cache.operands();
            case Reduce reduce -> reduce.operands();
        };
    }

    default List<Source.Read> reads() {
        return sources().stream()
                .filter(Source.Read.class::isInstance)
                .map(Source.Read.class::cast)
                .toList();
    }

    default Computation withSources(UnaryOperator<Source> change) {
        List<Source> changed = sources().stream().map(change).toList();
        return switch (this) {
            case Input _ -> this;
            case Apply apply -> new Apply(apply.operator(), changed);
            case Cast _ -> new Cast(changed.getFirst());
            case Cache _ -> new Cache(changed);
            case Reduce reduce -> new Reduce(reduce.combiner(), changed, reduce.ofProducts(), reduce.isPartial());
        };
    }
}
