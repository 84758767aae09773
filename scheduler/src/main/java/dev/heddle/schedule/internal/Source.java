package dev.heddle.schedule.internal;

import dev.heddle.ir.DType;
import dev.heddle.ir.internal.index.Index;
import java.util.List;

/** An operand of a stage. */
public sealed interface Source {
    /** An element of another stage. For each of its own axes, {@code at} has the reader's that gives the coordinate. */
    record Read(String producer, List<Axis> at) implements Source {}

    record Constant(DType type, long bits) implements Source {}

    /** An extent used as a number. */
    record Size(DType type, Index extent) implements Source {}
}
