package dev.heddle.ir.reference;

import dev.heddle.ir.DType;
import dev.heddle.ir.Reduction;
import dev.heddle.ir.internal.Arithmetic;
import dev.heddle.ir.internal.Bits;

/** One element of a reduction as it builds up, with the slack that another order of combining needs. */
final class Accumulation {
    private final Reduction reduction;
    private final DType type;
    private long count;
    private long whole;
    private double total;
    /** What a sum in {@code f64} has rounded away. Without it the reference would drift as much as what it judges. */
    private double lost;

    private double roundedEachStep;
    private double magnitudes;
    private double inherited;

    Accumulation(Reduction reduction, DType operand) {
        this.reduction = reduction;
        this.type = operand.computeType();
        this.whole = reduction.identity(type);
        this.total = Bits.toDouble(whole, type);
        this.roundedEachStep = total;
    }

    void add(Values operand, int position) {
        if (type.isFloat()) {
            addReal(operand.real(position), operand.slack(position));
        } else {
            addWhole(operand.bits(position), operand.slack(position));
        }
    }

    void addWhole(long value, double slack) {
        whole = Arithmetic.whole(reduction.combiner(), type, whole, value, 0);
        inherited += reduction == Reduction.PROD && slack > 0 ? Double.POSITIVE_INFINITY : slack;
    }

    void addReal(double value, double slack) {
        if (inherited != 0 || slack != 0) {
            inherited = switch (reduction) {
                case SUM -> inherited + slack;
                case PROD -> inherited * (Math.abs(value) + slack) + Math.abs(total) * slack;
                case MAX, MIN, ANY, ALL -> Math.max(inherited, slack);
            };
        }
        double next = combine(total, value);
        if (type == DType.F64 && reduction == Reduction.SUM && Double.isFinite(next)) {
            lost += Math.abs(total) >= Math.abs(value) ? total - next + value : value - next + total;
        }
        total = next;
        double step = combine(roundedEachStep, value);
        roundedEachStep = type == DType.F32 ? (float) step : step;
        magnitudes += Math.abs(value);
        count++;
    }

    private double combine(double a, double b) {
        return reduction == Reduction.SUM ? a + b : Arithmetic.real(reduction.combiner(), a, b, 0);
    }

    void storeAt(Values result, int position) {
        if (!type.isFloat()) {
            result.setBits(position, Bits.convert(whole, DType.I64, type));
            result.setSlack(position, inherited);
            return;
        }
        double exact = lost == 0 ? total : total + lost;
        result.setBits(position, Bits.fromDouble(exact, result.dtype));
        // A plain loop is a valid schedule, and its errors can lean one way, so its drift is always allowed.
        double slack =
                Double.isFinite(total) ? inherited + rounding() + 1.5 * Values.distance(roundedEachStep, exact) : 0;
        result.setSlack(position, slack == 0 ? 0 : slack + Values.ulp(total, result.dtype));
    }

    /** Rounding errors mostly cancel, so they grow with the root of the count: the worst case would hide real bugs. */
    private double rounding() {
        double steps = (double) count;
        double error = Math.max(0, Math.min((steps - 1) / 2, Math.sqrt(steps) + 2)) * Values.ulp(1, type);
        return switch (reduction) {
            case SUM -> error * (magnitudes + Math.abs(total)) / 2;
            case PROD -> 2 * error * Math.abs(total);
            case MAX, MIN, ANY, ALL -> 0;
        };
    }
}
