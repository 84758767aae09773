package dev.heddle.ir;

import dev.heddle.ir.Diagnostic.Code;
import dev.heddle.ir.internal.Operation;
import dev.heddle.ir.internal.Positions;
import java.util.List;
import java.util.stream.IntStream;

/** The operations that combine the elements along some axes. */
final class Contractions {
    private Contractions() {}

    static TensorView reduce(Reduction reduction, TensorView x, List<Integer> axes, boolean keepdim) {
        return x.graph.located(() -> {
            Graph.requireTensor(reduction.toString(), x);
            Types.require(reduction, reduction.domain(), x.dtype(), x);
            List<Integer> reduced = Positions.distinct(axes, x.rank(), "`" + x + "`");
            return x.graph.add(
                    x.dtype(),
                    without(x, reduced, keepdim),
                    false,
                    new Operation.Reduce(reduction, x, reduced, keepdim),
                    Spelling.of(reduction, x, "axes=" + reduced + (keepdim ? ", keepdim=true" : "")));
        });
    }

    static TensorView search(boolean largest, TensorView x, int axis, boolean keepdim) {
        Graph graph = x.graph;
        String name = largest ? "argmax" : "argmin";
        return graph.located(() -> {
            Graph.requireTensor(name, x);
            Types.require(name, Pointwise.Domain.NUMBERS, x.dtype(), x);
            int searched = Positions.axis(axis, x.rank(), "`" + x + "`");
            String reason = "the extent that " + name + " searches, axis " + searched + " of `" + x + "`,";
            graph.symbols.require(new Symbols.Minimum(x.shape().get(searched), 1, reason, graph.here()));
            return graph.add(
                    DType.I64,
                    without(x, List.of(searched), keepdim),
                    false,
                    new Operation.Search(largest, x, searched, keepdim),
                    Spelling.of(name, x, "axis=" + searched + (keepdim ? ", keepdim=true" : "")));
        });
    }

    static TensorView matmul(TensorView a, TensorView b, boolean transposeB) {
        Graph graph = a.graph;
        return graph.located(() -> {
            graph.requireOwn(b);
            for (TensorView operand : List.of(a, b)) {
                Graph.requireTensor("matmul", operand);
                Types.require("matmul", Pointwise.Domain.NUMBERS, operand.dtype(), operand);
                Types.requireSame("matmul", a.dtype(), operand);
                if (operand.rank() < 2) {
                    throw Code.SHAPE.error(
                            "matmul needs rank 2 or more, but was given `%s`; broadcast it first", operand);
                }
            }
            String both = "`" + a + "` and `" + b + "` in matmul";
            Extent depth = b.shape().get(b.rank() - (transposeB ? 1 : 2));
            graph.symbols.equate(
                    new Symbols.Equality(a.shape().getLast(), depth, "the summed axis of " + both, graph.here()));
            List<Extent> shape =
                    graph.symbols.broadcast(List.of(batch(a), batch(b)), () -> "the batches of " + both, graph.here());
            shape.add(a.shape().get(a.rank() - 2));
            shape.add(b.shape().get(b.rank() - (transposeB ? 2 : 1)));
            Spelling spelling =
                    new Spelling("matmul", List.of(a, b), transposeB ? List.of("transposeB=true") : List.of());
            return graph.add(a.dtype(), shape, false, new Operation.Matmul(a, b, transposeB), spelling);
        });
    }

    private static List<Extent> batch(TensorView x) {
        return x.shape().subList(0, x.rank() - 2);
    }

    private static List<Extent> without(TensorView x, List<Integer> axes, boolean keepdim) {
        return IntStream.range(0, x.rank())
                .filter(axis -> keepdim || !axes.contains(axis))
                .mapToObj(axis -> axes.contains(axis) ? Extent.ONE : x.shape().get(axis))
                .toList();
    }
}
