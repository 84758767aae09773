package dev.heddle.ir;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The call that makes a tensor in {@code .fusion} text. A composite's last tensor is spelled as the composite, and its
 * inner tensors have no spelling.
 */
record Spelling(String function, List<? extends Operand> operands, List<String> options) {
    static Spelling of(Object function, Operand operand, String... options) {
        return new Spelling(function.toString(), List.of(operand), List.of(options));
    }

    String print() {
        return Stream.concat(
                        operands.stream()
                                .map(operand -> operand instanceof TensorView view ? view.name() : operand.toString()),
                        options.stream())
                .collect(Collectors.joining(", ", function + "(", ")"));
    }
}
