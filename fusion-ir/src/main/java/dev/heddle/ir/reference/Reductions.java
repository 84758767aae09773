package dev.heddle.ir.reference;

import dev.heddle.ir.internal.Operation;
import dev.heddle.ir.internal.Storage;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;

/** Evaluates the operations that combine elements along axes. */
final class Reductions {
    private Reductions() {}

    static Values reduce(Operation.Reduce reduce, Values operand, Values result) {
        forEachRow(operand, reduce.axes(), result, (position, count, sources) -> {
            Accumulation accumulation = new Accumulation(reduce.reduction(), operand.dtype);
            for (int i = 0; i < count; i++) {
                int source = sources.getAsInt();
                if (operand.dtype.isFloat()) {
                    accumulation.addReal(operand.real(source), operand.slack(source));
                } else {
                    accumulation.addWhole(operand.bits(source), operand.slack(source));
                }
            }
            accumulation.storeAt(result, position);
        });
        return result;
    }

    static Values search(Operation.Search search, Values operand, Values result) {
        forEachRow(operand, List.of(search.axis()), result, (position, count, sources) -> {
            int[] row = IntStream.generate(sources).limit(count).toArray();
            int best = 0;
            for (int i = 1; i < count; i++) {
                best = beats(operand, row[i], row[best], search.largest()) ? i : best;
            }
            result.setBits(position, best);
            // A rival that rounding could have put ahead is as good an answer.
            for (int i = 0; i < count; i++) {
                double slack = operand.slack(row[i]) + operand.slack(row[best]);
                if (slack > 0 && Values.distance(operand.real(row[i]), operand.real(row[best])) <= slack) {
                    result.setSlack(position, Math.max(result.slack(position), Math.abs(i - best)));
                }
            }
        });
        return result;
    }

    private static boolean beats(Values values, int later, int earlier, boolean largest) {
        if (!values.dtype.isFloat()) {
            return largest ? values.bits(later) > values.bits(earlier) : values.bits(later) < values.bits(earlier);
        }
        double a = values.real(later);
        double b = values.real(earlier);
        return !Double.isNaN(b) && (Double.isNaN(a) || (largest ? a > b : a < b));
    }

    private interface Row {
        void evaluate(int position, int count, IntSupplier sources);
    }

    private static void forEachRow(Values operand, List<Integer> axes, Values result, Row row) {
        long[] kept = operand.shape.clone();
        long[] reduced = new long[kept.length];
        Arrays.fill(reduced, 1);
        for (int axis : axes) {
            reduced[axis] = kept[axis];
            kept[axis] = 1;
        }
        Walk starts = Walk.following(kept, operand.shape, axis -> axis);
        Walk offsets = Walk.following(reduced, operand.shape, axis -> axis);
        int count = result.size == 0 ? 0 : Storage.count(reduced);
        for (int position = 0; position < result.size; position++) {
            int start = starts.next();
            row.evaluate(position, count, () -> start + offsets.next());
        }
    }
}
