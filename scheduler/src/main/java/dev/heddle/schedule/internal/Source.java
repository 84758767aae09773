package dev.heddle.schedule.internal;

import dev.heddle.ir.DType;
import dev.heddle.ir.internal.index.Index;
import java.util.List;
import java.util.stream.IntStream;

/** An operand of a stage. */
public sealed interface Source {
    /**
     * An element of another stage.
     *
     * @param at for each of the producer's own axes, the reader's axis that gives the coordinate
     * @param part which of the element's values, where it has several
     */
    record Read(String producer, List<Axis> at, int part) implements Source {}

    record Constant(DType type, long bits) implements Source {}

    /** An extent used as a number. */
    record Size(DType type, Index extent) implements Source {}

    /** The reader's own position along an axis, as an {@code i64}. */
    record Coordinate(Axis axis) implements Source {}

    /** All the values of one element. */
    static List<Source> whole(String producer, List<Axis> at, int parts) {
        return IntStream.range(0, parts)
                .<Source>mapToObj(part -> new Read(producer, at, part))
                .toList();
    }
}
