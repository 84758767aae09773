package dev.heddle.ir.reference;

import dev.heddle.ir.DType;
import dev.heddle.ir.Reduction;
import dev.heddle.ir.internal.Bits;
import dev.heddle.ir.internal.Operation;
import dev.heddle.ir.internal.Storage;
import java.util.Arrays;

/** Evaluates a reduction, with the slack that another order of combining needs. */
final class Reductions {
    private final Reduction reduction;
    private final Values operand;
    private final DType accumulator;
    private final double epsilon;

    private Reductions(Reduction reduction, Values operand) {
        this.reduction = reduction;
        this.operand = operand;
        this.accumulator = operand.dtype.computeType();
        this.epsilon = Values.ulp(1, accumulator);
    }

    static Values evaluate(Operation.Reduce reduce, Values operand, long[] shape) {
        Values result = Values.zeros(operand.dtype, shape);
        long[] kept = operand.shape.clone();
        long[] reduced = new long[kept.length];
        Arrays.fill(reduced, 1);
        for (int axis : reduce.axes()) {
            reduced[axis] = kept[axis];
            kept[axis] = 1;
        }
        Walk starts = Walk.following(kept, operand.shape, axis -> axis);
        Walk offsets = Walk.following(reduced, operand.shape, axis -> axis);
        int count = result.size == 0 ? 0 : Storage.count(reduced);
        Reductions reductions = new Reductions(reduce.reduction(), operand);
        for (int position = 0; position < result.size; position++) {
            if (operand.dtype.isFloat()) {
                reductions.combineReals(starts.next(), offsets, count, result, position);
            } else {
                reductions.combineWholes(starts.next(), offsets, count, result, position);
            }
        }
        return result;
    }

    private void combineWholes(int start, Walk offsets, int count, Values result, int position) {
        long total = reduction.identity(accumulator);
        double slack = 0;
        for (int i = 0; i < count; i++) {
            int source = start + offsets.next();
            total = Arithmetic.whole(reduction.combiner(), accumulator, total, operand.bits(source), 0);
            slack += operand.slack(source);
        }
        result.setBits(position, Bits.convert(total, DType.I64, accumulator));
        result.setSlack(position, reduction == Reduction.PROD && slack > 0 ? Double.POSITIVE_INFINITY : slack);
    }

    private void combineReals(int start, Walk offsets, int count, Values result, int position) {
        double total = Bits.toDouble(reduction.identity(accumulator), accumulator);
        double roundedEachStep = total;
        double magnitudes = 0;
        double inherited = 0;
        for (int i = 0; i < count; i++) {
            int source = start + offsets.next();
            double value = operand.real(source);
            inherited = inherit(inherited, total, value, operand.slack(source));
            total = Arithmetic.real(reduction.combiner(), total, value, 0);
            double step = Arithmetic.real(reduction.combiner(), roundedEachStep, value, 0);
            roundedEachStep = accumulator == DType.F32 ? (float) step : step;
            magnitudes += Math.abs(value);
        }
        result.setBits(position, Bits.fromDouble(total, result.dtype));
        if (Double.isFinite(total)) {
            // A plain loop is a valid schedule, and its errors can lean one way, so its drift is always allowed.
            double slack =
                    inherited + rounding(count, total, magnitudes) + 1.5 * Values.distance(roundedEachStep, total);
            result.setSlack(position, slack == 0 ? 0 : slack + Values.ulp(total, result.dtype));
        }
    }

    private double inherit(double soFar, double total, double value, double slack) {
        if (soFar == 0 && slack == 0) {
            return 0;
        }
        return switch (reduction) {
            case SUM -> soFar + slack;
            case PROD -> soFar * (Math.abs(value) + slack) + Math.abs(total) * slack;
            case MAX, MIN, ANY, ALL -> Math.max(soFar, slack);
        };
    }

    /** Rounding errors mostly cancel, so they grow with the root of the count: the worst case would hide real bugs. */
    private double rounding(int count, double total, double magnitudes) {
        double roundings = Math.max(0, Math.min((count - 1) / 2.0, Math.sqrt(count) + 2));
        return switch (reduction) {
            case SUM -> roundings * epsilon * (magnitudes + Math.abs(total)) / 2;
            case PROD -> 2 * roundings * epsilon * Math.abs(total);
            case MAX, MIN, ANY, ALL -> 0;
        };
    }
}
