package dev.heddle.ir;

import dev.heddle.ir.Diagnostic.Code;
import dev.heddle.ir.internal.Operation;
import java.util.List;
import java.util.Objects;

/** The rules for the element types of operands. */
final class Types {
    private Types() {}

    /** The one type that the operands have, leaving aside the condition of {@code where}. */
    static DType ofOperands(Pointwise operator, List<Operand> operands) {
        DType natural = null;
        for (Operand operand : operands.subList(operator == Pointwise.WHERE ? 1 : 0, operands.size())) {
            switch (operand) {
                case TensorView view -> {
                    return view.dtype();
                }
                case Literal literal -> natural = natural == DType.F32 ? natural : literal.naturalType();
                case Extent _ -> natural = natural == null ? DType.I64 : natural;
            }
        }
        return Objects.requireNonNull(natural);
    }

    static void checkOperands(Operation.Apply apply) {
        for (int position = 0; position < apply.operands().size(); position++) {
            DType wanted = apply.typeOf(position);
            switch (apply.operands().get(position)) {
                case TensorView view -> requireSame(apply.operator(), wanted, view);
                case Literal literal -> literal.bitsAs(wanted);
                case Extent extent -> {
                    if (wanted == DType.BOOL) {
                        throw Code.TYPE.error("%s needs bool, but `%s` is an extent", apply.operator(), extent);
                    }
                }
            }
        }
        Operand named = apply.tensors().isEmpty()
                ? apply.operands().getFirst()
                : apply.tensors().getFirst();
        require(apply.operator(), apply.operator().domain, apply.operandType(), named);
    }

    static void requireSame(Object operation, DType wanted, TensorView view) {
        if (view.dtype() != wanted) {
            throw Code.TYPE.error(
                    "%s needs %s for `%s`, and types are never promoted; use cast(%s, %s)",
                    operation, wanted, view, view.name(), wanted);
        }
    }

    static void require(Object operation, Pointwise.Domain domain, DType type, Operand operand) {
        if (!domain.contains(type)) {
            throw Code.TYPE.error(
                    "%s takes %s, but `%s` is %s; cast it first",
                    operation, domain.description, operand instanceof TensorView view ? view.name() : operand, type);
        }
    }
}
