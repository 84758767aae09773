package dev.heddle.ir;

import dev.heddle.ir.Diagnostic.Code;
import java.util.List;

/** Holds a shape that the user stated against the inferred one. */
final class StatedShapes {
    private StatedShapes() {}

    static void check(TensorView tensor, List<Extent> stated) {
        Graph graph = tensor.graph;
        String disagreement = "the stated shape " + stated + " is not the inferred one, `" + tensor + "`";
        graph.located(() -> {
            if (stated.size() != tensor.rank()) {
                throw Code.SHAPE.error("%s", disagreement);
            }
            for (int axis = 0; axis < stated.size(); axis++) {
                Extent claim = stated.get(axis);
                Extent inferred = tensor.extent(axis);
                if (!graph.symbols.canonical(claim).equals(graph.symbols.canonical(inferred))) {
                    // Only the sizes tell whether a slice is clamped.
                    if (inferred.slices.isEmpty()) {
                        throw Code.SHAPE.error("%s", disagreement);
                    }
                    requireEqual(graph, claim, inferred, disagreement);
                }
            }
            return tensor;
        });
    }

    static void requireEqual(Graph graph, Extent claim, Extent actual, String disagreement) {
        graph.located(() -> {
            graph.requireOwn(claim);
            graph.require(List.of(claim, actual), sizes -> {
                if (sizes[0] != sizes[1]) {
                    throw Code.SHAPE.error("%s: the extent should be %d, but is %d", disagreement, sizes[0], sizes[1]);
                }
            });
            return actual;
        });
    }
}
