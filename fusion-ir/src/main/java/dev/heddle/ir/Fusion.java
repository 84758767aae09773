package dev.heddle.ir;

import dev.heddle.ir.Diagnostic.Code;
import dev.heddle.ir.internal.Internal;
import dev.heddle.ir.internal.Names;
import dev.heddle.ir.internal.Operation;
import dev.heddle.ir.internal.index.Index;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to compute: inputs, operations and outputs. It is immutable, so one fusion can have many schedules. Two fusions
 * are equal if they print alike.
 *
 * <pre>{@code
 * var f = Fusion.builder("row_sum_neg");
 * TensorView x = f.input("x", F32, "M", "N");
 * Fusion fusion = f.build(x.sum(1).named("s").neg().named("y"));
 * }</pre>
 */
public final class Fusion {
    private final String name;
    private final List<TensorView> tensors;
    private final List<TensorView> inputs;
    private final List<TensorView> outputs;
    final Symbols symbols;

    private Fusion(String name, Graph graph, List<TensorView> outputs) {
        this.name = name;
        this.tensors = List.copyOf(graph.tensors);
        this.inputs = tensors.stream()
                .filter(tensor -> tensor.operation() instanceof Operation.Input)
                .toList();
        this.outputs = outputs;
        this.symbols = graph.symbols;
    }

    public static Builder builder(String name) {
        return new Builder(Names.check(name));
    }

    public String name() {
        return name;
    }

    /** The tensor and scalar parameters, in order. */
    public List<TensorView> inputs() {
        return inputs;
    }

    public List<TensorView> outputs() {
        return outputs;
    }

    /** Every tensor, each after its operands. */
    public List<TensorView> tensors() {
        return tensors;
    }

    /** The extent symbols, in order of first use. */
    public List<String> symbols() {
        return List.copyOf(symbols.names);
    }

    /** The one expression that stands for all extents that must equal {@code extent}. */
    @Internal
    public Index canonical(Extent extent) {
        return symbols.canonical(extent);
    }

    /** The fusion as {@code .fusion} text, which parses back to an equal one. */
    @Override
    public String toString() {
        Map<String, Long> unprinted = new HashMap<>(symbols.defaults);
        StringJoiner parameters = new StringJoiner(", ", "fusion " + name + "(", ") {\n");
        for (TensorView input : inputs) {
            StringJoiner shape = new StringJoiner(", ", "[", "]");
            for (Extent extent : input.shape()) {
                Long size = unprinted.remove(extent.toString());
                shape.add(extent + (size == null ? "" : " = " + size));
            }
            parameters.add(input.name() + ": " + input.dtype() + (input.isScalar() ? "" : shape));
        }
        StringBuilder text = new StringBuilder(parameters.toString());
        for (TensorView tensor : tensors) {
            if (tensor.spelling != null && !(tensor.operation() instanceof Operation.Input)) {
                text.append("  " + tensor.name() + " = " + tensor.spelling.print() + "\n");
            }
        }
        return text + outputs.stream().map(TensorView::name).collect(Collectors.joining(", ", "  return ", "\n}\n"));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Fusion && toString().equals(other.toString());
    }

    @Override
    public int hashCode() {
        return Objects.hash(name, tensors.size());
    }

    /** Collects the inputs and operations of one fusion. It is not safe to share between threads. */
    public static final class Builder {
        private final String name;
        private final Graph graph = new Graph();

        private Builder(String name) {
            this.name = name;
        }

        /** A tensor parameter. Each extent is a symbol such as {@code "N"} or a number such as {@code "128"}. */
        public TensorView input(String name, DType dtype, String... shape) {
            return graph.located(
                    () -> input(name, dtype, Stream.of(shape).map(Extent::of).toList()));
        }

        public TensorView input(String name, DType dtype, List<Extent> shape) {
            return graph.input(name, dtype, shape, false);
        }

        /** A scalar parameter, which kernels take by value. */
        public TensorView scalar(String name, DType dtype) {
            return graph.input(name, dtype, List.of(), true);
        }

        /** The size that {@code symbol} has when nothing else binds it. */
        public Builder defaultSize(String symbol, long size) {
            return graph.located(() -> {
                if (graph.tensors.stream()
                        .noneMatch(tensor -> tensor.operation() instanceof Operation.Input
                                && tensor.shape().contains(Extent.of(symbol)))) {
                    throw Code.NAME.error("no input has the extent `%s`; declare the input before its default", symbol);
                }
                graph.symbols.setDefault(symbol, size);
                return this;
            });
        }

        public TensorView apply(Pointwise operation, Operand... operands) {
            return graph.apply(operation, List.of(operands));
        }

        public TensorView cast(Operand operand, DType target) {
            return graph.cast(operand, target);
        }

        /** Attributes what follows to a place in a text. */
        @Internal
        public Builder at(Location location) {
            graph.location = location;
            return this;
        }

        /** Ends the fusion. An input may be an output, and an output may feed other tensors. */
        public Fusion build(TensorView... outputs) {
            return graph.located(() -> {
                if (outputs.length == 0) {
                    throw Code.NAME.error("`%s` returns nothing; name at least one output", name);
                }
                Set<TensorView> seen = new HashSet<>();
                for (TensorView output : outputs) {
                    graph.requireOwn(output);
                    Graph.requireTensor("return", output);
                    if (!seen.add(output)) {
                        throw Code.NAME.error(
                                "`%s` is returned twice; return it once, or return a copy", output.name());
                    }
                }
                DerivedNames.assign(graph);
                graph.built = true;
                return new Fusion(name, graph, List.of(outputs));
            });
        }
    }
}
