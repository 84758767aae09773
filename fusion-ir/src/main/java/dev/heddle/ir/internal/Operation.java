package dev.heddle.ir.internal;

import dev.heddle.ir.DType;
import dev.heddle.ir.Operand;
import dev.heddle.ir.Pointwise;
import dev.heddle.ir.Reduction;
import dev.heddle.ir.TensorView;
import java.util.List;

/** How a tensor is computed. Axes are checked and not negative. */
public sealed interface Operation {
    record Input() implements Operation {}

    /** A pointwise operation. Each operand but the condition of {@code where} has {@code operandType}. */
    record Apply(Pointwise operator, List<Operand> operands, DType operandType) implements Operation {
        public DType typeOf(int operand) {
            return operator == Pointwise.WHERE && operand == 0 ? DType.BOOL : operandType;
        }
    }

    record Cast(Operand operand, DType from) implements Operation {}

    record Reduce(Reduction reduction, TensorView operand, List<Integer> axes, boolean keepdim) implements Operation {}

    /** A broadcast or permutation, in which axis {@code i} of the operand becomes {@code resultAxes.get(i)}. */
    record View(TensorView operand, List<Integer> resultAxes) implements Operation {}

    record Reshape(TensorView operand) implements Operation {}

    /** An argmax, or an argmin. */
    record Search(boolean largest, TensorView operand, int axis, boolean keepdim) implements Operation {}

    record Matmul(TensorView a, TensorView b, boolean transposeB) implements Operation {}

    default List<TensorView> tensors() {
        List<Operand> operands = switch (this) {
            case Input _ -> List.of();
            case Apply apply -> apply.operands();
            case Cast cast -> List.of(cast.operand());
            case Reduce reduce -> List.of(reduce.operand());
            case View view -> List.of(view.operand());
            case Reshape reshape -> List.of(reshape.operand());
            case Search search -> List.of(search.operand());
            case Matmul matmul -> List.of(matmul.a(), matmul.b());
        };
        return operands.stream()
                .filter(TensorView.class::isInstance)
                .map(TensorView.class::cast)
                .toList();
    }
}
