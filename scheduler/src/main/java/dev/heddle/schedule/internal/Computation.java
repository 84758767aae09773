package dev.heddle.schedule.internal;

import dev.heddle.ir.Pointwise;
import dev.heddle.ir.Reduction;
import dev.heddle.ir.TensorView;
import java.util.List;

/** How a stage gets its values. */
public sealed interface Computation {
    record Input(TensorView parameter) implements Computation {}

    record Apply(Pointwise operator, List<Source> operands) implements Computation {}

    record Cast(Source operand) implements Computation {}

    /** A reduction. It is partial if rFactor made it, and then its one consumer finishes it. */
    record Reduce(Reduction reduction, Source.Read operand, boolean isPartial) implements Computation {}

    default List<Source> sources() {
        return switch (this) {
            case Input _ -> List.of();
            case Apply apply -> apply.operands();
            case Cast cast -> List.of(cast.operand());
            case Reduce reduce -> List.of(reduce.operand());
        };
    }

    default List<Source.Read> reads() {
        return sources().stream()
                .filter(Source.Read.class::isInstance)
                .map(Source.Read.class::cast)
                .toList();
    }
}
