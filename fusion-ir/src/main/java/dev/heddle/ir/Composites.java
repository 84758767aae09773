package dev.heddle.ir;

/** Operations that are defined by others. They keep {@code f32} throughout for half precision, and round once. */
final class Composites {
    private Composites() {}

    static TensorView gelu(TensorView operand, boolean approximate) {
        Spelling spelling =
                approximate ? Spelling.of("gelu", operand, "approximate=true") : Spelling.of("gelu", operand);
        return operand.graph.composite(spelling, () -> {
            Types.require("gelu", Pointwise.Domain.FLOATS, operand.dtype(), operand);
            TensorView x = castIfNeeded(operand, operand.dtype().computeType());
            TensorView gate = approximate
                    ? x.add(x.mul(x).mul(x).mul(0.044715))
                            .mul(Math.sqrt(2 / Math.PI))
                            .tanh()
                    : x.mul(Math.sqrt(0.5)).erf();
            return castIfNeeded(x.mul(0.5).mul(gate.add(1)), operand.dtype());
        });
    }

    private static TensorView castIfNeeded(TensorView x, DType target) {
        return x.dtype() == target ? x : x.cast(target);
    }
}
