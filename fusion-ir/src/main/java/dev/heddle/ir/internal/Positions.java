package dev.heddle.ir.internal;

import dev.heddle.ir.Diagnostic;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Checks lists of axis positions, in which a negative one counts from the end. */
public final class Positions {
    private Positions() {}

    /** The position counted from the start. A refusal says that the axes are those of {@code owner}. */
    public static int axis(long axis, int rank, String owner) {
        if (axis < -rank || axis >= rank) {
            throw Diagnostic.Code.AXIS.error(
                    "axis %d is out of range for %s, which has %s",
                    axis, owner, rank == 0 ? "no axes" : "axes 0 to " + (rank - 1) + " (or " + -rank + " to -1)");
        }
        return (int) (axis < 0 ? axis + rank : axis);
    }

    public static List<Integer> distinct(List<Integer> axes, int rank, String owner) {
        List<Integer> positions = new ArrayList<>();
        for (int axis : axes) {
            int position = axis(axis, rank, owner);
            if (positions.contains(position)) {
                throw Diagnostic.Code.AXIS.error(
                        "axis %d of %s is repeated in %s; list each axis once", position, owner, axes);
            }
            positions.add(position);
        }
        return List.copyOf(positions);
    }

    public static List<Integer> permutation(List<Integer> order, int rank, String owner) {
        if (order.size() != rank) {
            throw Diagnostic.Code.AXIS.error(
                    "the order %s is no permutation of the %d axes of %s; list each axis once, as in %s",
                    order, rank, owner, IntStream.range(0, rank).boxed().toList());
        }
        return distinct(order, rank, owner);
    }

    public static List<Integer> listOf(int... axes) {
        return IntStream.of(axes).boxed().toList();
    }
}
