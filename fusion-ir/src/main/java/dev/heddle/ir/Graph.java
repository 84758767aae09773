package dev.heddle.ir;

import dev.heddle.ir.Diagnostic.Code;
import dev.heddle.ir.internal.Names;
import dev.heddle.ir.internal.Operation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The tensors of one fusion, in the order they were made. Each operation is checked as it is added. */
final class Graph {
    final List<TensorView> tensors = new ArrayList<>();
    final Symbols symbols = new Symbols();
    final Set<String> names = new HashSet<>();

    /** Where the next operation stands in a text, or null to take it from the call stack. */
    @Nullable
    Location location;

    boolean built;

    TensorView input(String name, DType dtype, List<Extent> shape, boolean scalar) {
        return located(() -> {
            requireFree(name);
            for (Extent extent : shape) {
                if (extent.equals(Extent.INFERRED) || !(extent.isSymbol() || extent.isConstant())) {
                    throw Code.SHAPE.error("an extent of the input `%s` is a number or a symbol, not %s", name, extent);
                }
            }
            declareSymbols(shape);
            return add(dtype, shape, scalar, new Operation.Input(), new Spelling("input", List.of(), List.of()))
                    .named(name);
        });
    }

    void name(TensorView tensor, String name) {
        located(() -> {
            if (tensor.name != null) {
                throw Code.NAME.error("`%s` already has a name; use copy() to get another tensor", tensor.name);
            }
            requireFree(name);
            names.add(name);
            tensor.name = name;
            return tensor;
        });
    }

    TensorView apply(Pointwise operator, List<Operand> operands) {
        return located(() -> {
            if (operands.size() != operator.arity()) {
                throw Code.NAME.error(
                        "%s takes %d operands, but was given %d", operator, operator.arity(), operands.size());
            }
            operands.forEach(this::requireOwn);
            var apply = new Operation.Apply(operator, List.copyOf(operands), Types.ofOperands(operator, operands));
            Types.checkOperands(apply);
            return add(
                    operator.resultType(apply.operandType()),
                    symbols.broadcast(
                            apply.tensors().stream().map(TensorView::shape).toList(),
                            () -> apply.tensors().stream()
                                    .map(view -> "`" + view + "`")
                                    .collect(Collectors.joining(" and ", "", " in " + operator)),
                            here()),
                    apply.tensors().stream().allMatch(TensorView::isScalar),
                    apply,
                    new Spelling(operator.toString(), apply.operands(), List.of()));
        });
    }

    TensorView cast(Operand operand, DType target) {
        return located(() -> {
            requireOwn(operand);
            return add(
                    target,
                    operand instanceof TensorView view ? view.shape() : List.of(),
                    !(operand instanceof TensorView view) || view.isScalar(),
                    new Operation.Cast(operand, Types.ofOperands(Pointwise.COPY, List.of(operand))),
                    Spelling.of("cast", operand, target.toString()));
        });
    }

    void declareSymbols(List<Extent> shape) {
        for (String symbol :
                shape.stream().flatMap(extent -> extent.symbols().stream()).toList()) {
            if (names.contains(symbol)) {
                throw Code.NAME.error("`%s` names a tensor, so it cannot be an extent too; rename one", symbol);
            }
            symbols.names.add(symbol);
        }
    }

    /** Adds the tensors that {@code body} makes as one operation, which is printed as {@code spelling}. */
    TensorView composite(Spelling spelling, Supplier<TensorView> body) {
        return located(() -> {
            int first = tensors.size();
            TensorView result = body.get();
            tensors.subList(first, tensors.size()).forEach(inner -> inner.spelling = null);
            result.spelling = spelling;
            return result;
        });
    }

    TensorView add(DType dtype, List<Extent> shape, boolean scalar, Operation operation, Spelling spelling) {
        TensorView tensor = new TensorView(this, dtype, shape, scalar, operation, here());
        tensor.spelling = spelling;
        tensors.add(tensor);
        return tensor;
    }

    private void requireFree(String name) {
        if (names.contains(Names.check(name)) || symbols.contains(name)) {
            throw Code.NAME.error("`%s` is already defined; a name is assigned once, so choose another", name);
        }
    }

    void requireOwn(Operand operand) {
        if (operand instanceof TensorView view && !view.graph.equals(this)) {
            throw Code.NAME.error("`%s` belongs to another fusion; declare it as an input of this one", view);
        }
        if (operand instanceof Extent extent && !extent.isSymbol() && !extent.isConstant()) {
            throw Code.TYPE.error(
                    "only a symbol can be an operand, not the extent %s; apply its symbols one at a time", extent);
        }
        if (operand instanceof Extent extent && extent.isSymbol() && !symbols.contains(extent.toString())) {
            throw Code.NAME.error("no input has the extent `%s`", extent);
        }
    }

    static void requireTensor(String use, TensorView x) {
        if (x.isScalar()) {
            throw Code.TYPE.error(
                    "%s needs a tensor, but `%s` is a scalar; a tensor of rank 0 is declared %s[]", use, x, x.dtype());
        }
    }

    /** Runs a change to the graph, so that a refusal points at the user's line. */
    <T> T located(Supplier<T> change) {
        if (built) {
            throw new IllegalStateException("this fusion is already built; start another with Fusion.builder");
        }
        try {
            return change.get();
        } catch (HeddleException refusal) {
            throw refusal.at(here());
        }
    }

    Location here() {
        return location != null ? location : Location.ofCaller();
    }
}
