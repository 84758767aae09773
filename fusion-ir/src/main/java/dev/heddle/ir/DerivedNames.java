package dev.heddle.ir;

import dev.heddle.ir.internal.Namespace;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Names the tensors that the user left unnamed, after the statement they serve and their operation: the sum in
 * {@code y = gelu(x + bias)} is {@code y_add}.
 */
final class DerivedNames {
    private DerivedNames() {}

    static void assign(Graph graph) {
        graph.tensors.forEach(tensor -> tensor.isAnonymous |= tensor.name == null);
        Namespace taken = new Namespace(name -> graph.names.contains(name) || graph.symbols.contains(name));
        // Printing writes out the names of spelled tensors, so they go first: the rest then come out the same again.
        Map<TensorView, String> statements = statementsServed(graph.tensors);
        for (TensorView tensor : graph.tensors) {
            if (tensor.name == null && tensor.spelling != null) {
                String derived = statements.get(tensor) + "_" + tensor.spelling.function();
                tensor.name = taken.claim(Objects.requireNonNullElse(tensor.suggestedName, derived));
            }
        }
        statements = statementsServed(graph.tensors);
        for (TensorView tensor : graph.tensors) {
            if (tensor.name == null) {

                tensor.name = taken.claim(statements.get(tensor) + "_" + tensor.step);
            }
        }
    }

    private static Map<TensorView, String> statementsServed(List<TensorView> tensors) {
        Map<TensorView, String> served = new HashMap<>();
        for (TensorView tensor : tensors.reversed()) {
            String statement = tensor.name != null ? tensor.name : served.computeIfAbsent(tensor, _ -> "out");
            tensor.operation().tensors().forEach(operand -> served.put(operand, statement));
        }
        return served;
    }
}
