package dev.heddle.ir;

import dev.heddle.ir.Diagnostic.Code;
import dev.heddle.ir.internal.Algebra;
import dev.heddle.ir.internal.Internal;
import dev.heddle.ir.internal.Operation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * A function of scalars, made of pointwise operations, for {@code reduce}, {@code scan} and {@code inlineAsm}. The
 * lambda that defines it runs once, to record those operations. It is immutable, and any fusion can use it.
 *
 * <pre>{@code
 * Combiner compose = Combiner.of("compose", List.of(F32, F32), (first, second) -> List.of(
 *         first.get(0).mul(second.get(0)),
 *         first.get(1).mul(second.get(0)).add(second.get(1))));
 * }</pre>
 */
public final class Combiner {
    private final String name;
    private final List<TensorView> tensors;
    private final List<TensorView> results;
    private final List<TensorView> needed;

    Combiner(String name, Graph graph, List<TensorView> results) {
        for (TensorView tensor : graph.tensors) {
            if (!tensor.isScalar()) {
                throw Code.TYPE
                        .error("a combiner works on scalars, but `%s` is a tensor", tensor)
                        .at(tensor.location());
            }
        }
        results.forEach(graph::requireOwn);
        graph.finish();
        this.name = name;
        this.tensors = List.copyOf(graph.tensors);
        this.results = List.copyOf(results);
        Set<TensorView> live = new HashSet<>(results);
        tensors.reversed().stream()
                .filter(live::contains)
                .forEachOrdered(tensor -> live.addAll(tensor.operation().tensors()));
        this.needed = tensors.stream().filter(live::contains).toList();
    }

    private Combiner(String name, Combiner same) {
        this.name = name;
        this.tensors = same.tensors;
        this.results = same.results;
        this.needed = same.needed;
    }

    /**
     * Merges the earlier values with the later ones, each of these types. It must be associative, and for {@code
     * reduce} also commutative.
     */
    public static Combiner of(String name, List<DType> types, BinaryOperator<List<TensorView>> merge) {
        Fusion.Builder builder = Fusion.builder(name);
        return builder.buildCombiner(merge.apply(parameters(builder, "a", types), parameters(builder, "b", types)));
    }

    /** Says what {@code inlineAsm} computes from one element of each operand. */
    public static Combiner elementwise(
            String name, List<DType> types, Function<List<TensorView>, TensorView> function) {
        Fusion.Builder builder = Fusion.builder(name);
        return builder.buildCombiner(List.of(function.apply(parameters(builder, "a", types))));
    }

    static Combiner of(DType type, BinaryOperator<TensorView> merge) {
        return of("combine", List.of(type), (a, b) -> List.of(merge.apply(a.getFirst(), b.getFirst())));
    }

    private static List<TensorView> parameters(Fusion.Builder builder, String prefix, List<DType> types) {
        return IntStream.range(0, types.size())
                .mapToObj(i -> builder.scalar(prefix + i, types.get(i)))
                .toList();
    }

    public String name() {
        return name;
    }

    public List<DType> parameterTypes() {
        return Graph.inputs(tensors).stream().map(TensorView::dtype).toList();
    }

    public List<DType> resultTypes() {
        return results.stream().map(TensorView::dtype).toList();
    }

    void requireSignature(String use, List<DType> parameters, List<DType> wanted) {
        if (!parameterTypes().equals(parameters) || !resultTypes().equals(wanted)) {
            throw Code.TYPE.error(
                    "%s needs a combiner from %s to %s here, but `%s` goes from %s to %s",
                    use, parameters, wanted, name, parameterTypes(), resultTypes());
        }
    }

    /**
     * Carries out the operations that the results need.
     *
     * @param keepsSingle whether half-precision operations stay in {@code f32}, as they do in a reduction or a scan
     */
    @Internal
    public <T> List<T> interpret(List<? extends T> arguments, boolean keepsSingle, Algebra<T> algebra) {
        Map<TensorView, T> values = new HashMap<>();
        Iterator<? extends T> next = arguments.iterator();
        Graph.inputs(tensors).forEach(parameter -> values.put(parameter, next.next()));
        BiFunction<Operand, DType, T> valueOf = (operand, type) -> operand instanceof Literal literal
                ? algebra.constant(type.computeType(), literal.bitsAs(type))
                : Objects.requireNonNull(values.get((TensorView) operand));
        for (TensorView tensor : needed) {
            if (tensor.operation() instanceof Operation.Cast(Operand operand, DType from)) {
                values.put(tensor, algebra.convert(valueOf.apply(operand, from), from.computeType(), tensor.dtype()));
            } else if (tensor.operation() instanceof Operation.Apply apply) {
                List<T> operands = IntStream.range(0, apply.operands().size())
                        .mapToObj(i -> valueOf.apply(apply.operands().get(i), apply.typeOf(i)))
                        .toList();
                T value = algebra.apply(apply.operator(), apply.operandType().computeType(), operands);
                boolean rounds =
                        !keepsSingle && tensor.dtype() != tensor.dtype().computeType();
                values.put(tensor, rounds ? algebra.convert(value, DType.F32, tensor.dtype()) : value);
            }
        }
        return results.stream()
                .map(result -> valueOf.apply(result, result.dtype()))
                .toList();
    }

    Combiner renamed(String newName) {
        return new Combiner(newName, this);
    }

    /** The combiner as {@code .fusion} text. */
    @Override
    public String toString() {
        return GraphPrinter.print("combiner " + name, tensors, results, Map.of());
    }
}
