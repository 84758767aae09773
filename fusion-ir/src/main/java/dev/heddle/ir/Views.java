package dev.heddle.ir;

import dev.heddle.ir.Diagnostic.Code;
import dev.heddle.ir.internal.Operation;
import dev.heddle.ir.internal.Positions;
import java.util.List;
import java.util.stream.IntStream;

/** The operations that only change where elements lie. */
final class Views {
    private Views() {}

    static TensorView broadcast(TensorView x, List<Integer> axes) {
        return x.graph.located(() -> {
            Graph.requireTensor("broadcast", x);
            int rank = x.rank() + axes.size();
            List<Integer> inserted = Positions.distinct(axes, rank, "the broadcast of `" + x + "`");
            List<Integer> kept = IntStream.range(0, rank)
                    .filter(axis -> !inserted.contains(axis))
                    .boxed()
                    .toList();
            return view(x, rank, kept, Spelling.of("broadcast", x, "axes=" + inserted));
        });
    }

    static TensorView permute(TensorView x, List<Integer> order) {
        return x.graph.located(() -> {
            Graph.requireTensor("permute", x);
            List<Integer> sources = Positions.permutation(order, x.rank(), "`" + x + "`");
            List<Integer> targets =
                    IntStream.range(0, x.rank()).mapToObj(sources::indexOf).toList();
            return view(x, x.rank(), targets, Spelling.of("permute", x, "order=" + sources));
        });
    }

    private static TensorView view(TensorView x, int rank, List<Integer> resultAxes, Spelling spelling) {
        List<Extent> shape = IntStream.range(0, rank)
                .map(resultAxes::indexOf)
                .mapToObj(source -> source < 0 ? Extent.ONE : x.shape().get(source))
                .toList();
        return x.graph.add(x.dtype(), shape, false, new Operation.View(x, resultAxes), spelling);
    }

    static TensorView reshape(TensorView x, List<Extent> wanted) {
        Graph graph = x.graph;
        return graph.located(() -> {
            Graph.requireTensor("reshape", x);
            List<Extent> given = wanted.stream()
                    .filter(extent -> !extent.equals(Extent.INFERRED))
                    .toList();
            if (wanted.size() - given.size() > 1) {
                throw Code.SHAPE.error("the shape %s has more than one -1; write the other extents out", wanted);
            }
            graph.declareSymbols(given);
            String what = "the reshape of `" + x + "` to " + wanted;
            List<Extent> shape = wanted.stream()
                    .map(extent ->
                            extent.equals(Extent.INFERRED) ? count(x.shape()).div(count(given)) : extent)
                    .toList();
            shape.forEach(extent ->
                    graph.symbols.require(new Symbols.Minimum(extent, 0, extent + " in " + what, graph.here())));
            if (given.size() == wanted.size()) {
                graph.symbols.equate(
                        new Symbols.Equality(count(x.shape()), count(shape), "flattened, " + what, graph.here()));
            }
            return graph.add(
                    x.dtype(), shape, false, new Operation.Reshape(x), Spelling.of("reshape", x, "shape=" + wanted));
        });
    }

    private static Extent count(List<Extent> shape) {
        return shape.stream().reduce(Extent.ONE, Extent::times);
    }
}
