package dev.heddle.ir;

import dev.heddle.ir.Diagnostic.Code;
import dev.heddle.ir.internal.Operation;
import java.util.List;

/** The operations that make a tensor from nothing. A random element depends on its row-major position alone. */
final class Factories {
    private Factories() {}

    static TensorView full(Graph graph, List<Extent> shape, Operand value, DType dtype, Layout layout) {
        return graph.located(() -> {
            requireMakes("full", Pointwise.Domain.ALL, dtype);
            graph.declareLengths(shape, "full");
            return graph.add(
                    new TensorType(dtype, shape, layout, false),
                    new Operation.Full(Elementwise.scalar(graph, "full", value, dtype)),
                    Spelling.of("full", shape, Formula.spelledOut(value), dtype)
                            .with("layout", layout, Layout.ROW_MAJOR));
        });
    }

    static TensorView iota(Graph graph, Extent n, DType dtype) {
        return graph.located(() -> {
            requireMakes("iota", Pointwise.Domain.NUMBERS, dtype);
            graph.declareLengths(List.of(n), "iota");
            return graph.add(dtype, List.of(n), new Operation.Iota(), Spelling.of("iota", n, dtype));
        });
    }

    /** The top bits of each random word, as many as the type holds exactly, so that 1 is never reached. */
    static TensorView uniform(Graph graph, List<Extent> shape, Operand seed, Operand stream, DType dtype) {
        return graph.composite(random("uniform", shape, seed, stream, dtype), () -> {
            requireMakes("uniform", Pointwise.Domain.FLOATS, dtype);
            int bits = dtype == DType.F64 ? 53 : dtype == DType.F32 ? 24 : dtype == DType.F16 ? 11 : 8;
            return fraction(words(graph, "uniform", shape, seed, stream), Long.SIZE - bits, bits, dtype);
        });
    }

    /** The Box-Muller transform of the two halves of each random word. */
    static TensorView normal(Graph graph, List<Extent> shape, Operand seed, Operand stream, DType dtype) {
        return graph.composite(random("normal", shape, seed, stream, dtype), () -> {
            requireMakes("normal", Pointwise.Domain.FLOATS, dtype);
            int bits = dtype == DType.F64 ? 32 : 24;
            TensorView words = words(graph, "normal", shape, seed, stream);
            TensorView radius = fraction(words, Long.SIZE - bits, bits, dtype.computeType())
                    .neg()
                    .add(1)
                    .log()
                    .mul(-2)
                    .sqrt();
            TensorView angle = fraction(words, Integer.SIZE - bits, bits, dtype.computeType())
                    .mul(2 * Math.PI);
            return Composites.narrow(radius.mul(angle.cos()), dtype);
        });
    }

    private static Spelling random(String name, List<Extent> shape, Operand seed, Operand stream, DType dtype) {
        return Spelling.of(name, shape, Formula.spelledOut(seed))
                .with("stream", Formula.spelledOut(stream), Literal.of(0))
                .with("dtype", dtype, DType.F32);
    }

    private static TensorView words(Graph graph, String use, List<Extent> shape, Operand seed, Operand stream) {
        graph.declareLengths(shape, use);
        Operand key = Elementwise.scalar(graph, use, seed, DType.I64);
        Operand upper = Elementwise.scalar(graph, use, stream, DType.I64);
        return Pointwise.PHILOX.apply(
                key, upper, iota(graph, Extent.product(shape), DType.I64).reshape(shape));
    }

    private static TensorView fraction(TensorView words, int lowest, int bits, DType dtype) {
        return words.shiftRight(Literal.of(lowest))
                .and(Literal.of((1L << bits) - 1))
                .cast(dtype)
                .mul(Math.scalb(1.0, -bits));
    }

    private static void requireMakes(String use, Pointwise.Domain domain, DType dtype) {
        if (!domain.contains(dtype)) {
            throw Code.TYPE.error("%s makes %s, not %s; cast its result", use, domain.description, dtype);
        }
    }
}
