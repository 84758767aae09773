package dev.heddle.ir.reference;

import dev.heddle.ir.DType;
import dev.heddle.ir.Extent;
import dev.heddle.ir.Fusion;
import dev.heddle.ir.Literal;
import dev.heddle.ir.Operand;
import dev.heddle.ir.Pointwise;
import dev.heddle.ir.Signature;
import dev.heddle.ir.Tensor;
import dev.heddle.ir.TensorView;
import dev.heddle.ir.internal.Bits;
import dev.heddle.ir.internal.Operation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Evaluates each tensor that an output needs, in order, and lets go of each after its last use. */
final class Evaluator {
    private final Signature signature;
    private final Map<TensorView, Values> known = new HashMap<>();

    private Evaluator(Signature signature) {
        this.signature = signature;
    }

    static List<Values> outputs(Fusion fusion, Map<String, Long> sizes, List<Tensor> arguments) {
        Evaluator evaluator = new Evaluator(Signature.of(fusion, sizes, arguments));
        for (int i = 0; i < arguments.size(); i++) {
            evaluator.known.put(fusion.inputs().get(i), new Values(arguments.get(i)));
        }
        Map<TensorView, TensorView> lastUse = new HashMap<>();
        fusion.outputs().forEach(output -> lastUse.put(output, output));
        for (TensorView tensor : fusion.tensors().reversed()) {
            if (lastUse.containsKey(tensor)) {
                tensor.operation().tensors().forEach(operand -> lastUse.putIfAbsent(operand, tensor));
            }
        }
        for (TensorView tensor : fusion.tensors()) {
            if (lastUse.containsKey(tensor) && !(tensor.operation() instanceof Operation.Input)) {
                evaluator.known.put(tensor, evaluator.evaluate(tensor));
                tensor.operation().tensors().stream()
                        .filter(operand -> tensor.equals(lastUse.get(operand)))
                        .forEach(evaluator.known::remove);
            }
        }
        return fusion.outputs().stream().map(evaluator::valuesOf).toList();
    }

    private Values evaluate(TensorView tensor) {
        Values result = Values.zeros(tensor.dtype(), signature.shape(tensor));
        return switch (tensor.operation()) {
            case Operation.Input _ -> throw new IllegalArgumentException("an input is given, not evaluated");
            case Operation.Apply apply -> apply(apply, result);
            case Operation.Cast cast -> cast(valuesOf(cast.operand(), cast.from()), result);
            case Operation.Reduce reduce -> Reductions.reduce(reduce, valuesOf(reduce.operand()), result);
            case Operation.Search search -> Reductions.search(search, valuesOf(search.operand()), result);
            case Operation.Matmul(TensorView a, TensorView b, boolean transposeB) ->
                MatrixProduct.evaluate(valuesOf(a), valuesOf(b), transposeB, result);
            case Operation.View view -> {
                Values operand = valuesOf(view.operand());
                yield move(operand, Walk.following(result.shape, operand.shape, view.resultAxes()::get), result);
            }
            case Operation.Reshape reshape ->
                move(valuesOf(reshape.operand()), Walk.following(result.shape, result.shape, axis -> axis), result);
        };
    }

    private Values apply(Operation.Apply apply, Values result) {
        int arity = apply.operands().size();
        Values[] operands = new Values[arity];
        Walk[] walks = new Walk[arity];
        for (int i = 0; i < arity; i++) {
            operands[i] = valuesOf(apply.operands().get(i), apply.typeOf(i));
            int missing = result.shape.length - operands[i].shape.length;
            walks[i] = Walk.following(result.shape, operands[i].shape, axis -> axis + missing);
        }
        PointwiseSlack carried = new PointwiseSlack(apply.operator(), apply.operandType());
        long[] bits = new long[3];
        double[] reals = new double[3];
        double[] slack = new double[3];
        for (int position = 0; position < result.size; position++) {
            for (int i = 0; i < arity; i++) {
                int source = walks[i].next();
                bits[i] = operands[i].bits(source);
                reals[i] = Bits.toDouble(bits[i], operands[i].dtype);
                slack[i] = operands[i].slack(source);
            }
            long value = compute(apply, bits, reals, result.dtype);
            result.setBits(position, value);
            result.setSlack(position, carried.of(reals, slack, Bits.toDouble(value, result.dtype)));
        }
        return result;
    }

    private static long compute(Operation.Apply apply, long[] bits, double[] reals, DType type) {
        if (apply.operator() == Pointwise.FMA && type != DType.F64) {
            // Through a double this could round twice.
            return Bits.fromDouble(Math.fma((float) reals[0], (float) reals[1], (float) reals[2]), type);
        }
        if (apply.operandType().isFloat()) {
            double exact = Arithmetic.real(apply.operator(), reals[0], reals[1], reals[2]);
            return Bits.convert(Bits.fromDouble(exact, type.computeType()), type.computeType(), type);
        }
        return Bits.convert(
                Arithmetic.whole(apply.operator(), apply.operandType(), bits[0], bits[1], bits[2]), DType.I64, type);
    }

    private static Values cast(Values operand, Values result) {
        for (int position = 0; position < result.size; position++) {
            result.setBits(position, Bits.convert(operand.bits(position), operand.dtype, result.dtype));
            double slack = operand.slack(position);
            if (slack > 0) {
                double value = operand.real(position);
                double spread = 0;
                for (double end : new double[] {value - slack, value + slack, Math.abs(value) <= slack ? 0 : value}) {
                    double converted = Bits.toDouble(Bits.fromDouble(end, result.dtype), result.dtype);
                    spread = Math.max(spread, Values.distance(converted, result.real(position)));
                }
                result.setSlack(position, spread);
            }
        }
        return result;
    }

    private static Values move(Values operand, Walk walk, Values result) {
        for (int position = 0; position < result.size; position++) {
            int source = walk.next();
            result.setBits(position, operand.bits(source));
            result.setSlack(position, operand.slack(source));
        }
        return result;
    }

    private Values valuesOf(Operand operand, DType type) {
        return switch (operand) {
            case TensorView view -> valuesOf(view);
            case Literal literal -> new Values(Tensor.scalar(type, literal));
            case Extent extent ->
                new Values(Tensor.scalar(DType.I64, Literal.of(extent.index().evaluate(signature::size)))
                        .cast(type));
        };
    }

    private Values valuesOf(TensorView tensor) {
        return Objects.requireNonNull(known.get(tensor));
    }
}
