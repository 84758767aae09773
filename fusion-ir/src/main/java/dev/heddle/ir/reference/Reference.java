package dev.heddle.ir.reference;

import dev.heddle.ir.Diagnostic;
import dev.heddle.ir.Fusion;
import dev.heddle.ir.Tensor;
import dev.heddle.ir.internal.Bits;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.regression.SimpleRegression;

/** A fusion's outputs as the language defines them, computed with no schedule, and a judge of other backends. */
public final class Reference {
    private final Fusion fusion;
    private final List<Values> outputs;

    private Reference(Fusion fusion, List<Values> outputs) {
        this.fusion = fusion;
        this.outputs = outputs;
    }

    /** Evaluates the fusion on one argument for each of its inputs. */
    public static Reference evaluate(Fusion fusion, List<Tensor> arguments) {
        return evaluate(fusion, Map.of(), arguments);
    }

    /** As {@link #evaluate(Fusion, List)}, with sizes for symbols that no input has. */
    public static Reference evaluate(Fusion fusion, Map<String, Long> sizes, List<Tensor> arguments) {
        return new Reference(fusion, Evaluator.outputs(fusion, sizes, arguments));
    }

    /** Copies of the outputs, in the fusion's order. */
    public List<Tensor> outputs() {
        return outputs.stream()
                .map(values -> values.tensor().cast(values.dtype))
                .toList();
    }

    /** Compares one tensor for each output. Every element has a tolerance of its own, which is often zero. */
    public List<Comparison> compare(List<Tensor> actual) {
        List<String> wanted =
                outputs.stream().map(values -> values.tensor().toString()).toList();
        if (!wanted.equals(actual.stream().map(Tensor::toString).toList())) {
            throw Diagnostic.Code.SHAPE.error("the outputs are %s, so they cannot be compared with %s", wanted, actual);
        }
        return IntStream.range(0, outputs.size())
                .mapToObj(i -> compare(fusion.outputs().get(i).name(), outputs.get(i), new Values(actual.get(i))))
                .toList();
    }

    private static Comparison compare(String name, Values expected, Values actual) {
        SimpleRegression pairs = new SimpleRegression();
        long mismatches = 0;
        String first = null;
        double largest = 0;
        for (int i = 0; i < expected.size; i++) {
            double error = Values.distance(expected.real(i), actual.real(i));
            if (!expected.dtype.isFloat() && expected.bits(i) != actual.bits(i)) {
                error = Math.max(error, 1); // A double cannot tell large integers apart.
            }
            largest = Math.max(largest, error);
            if (error > expected.slack(i) && mismatches++ == 0) {
                first = String.format(
                        Locale.ROOT,
                        "%s%s is %s, but should be within %.3g of %s",
                        name,
                        coordinates(i, expected.shape),
                        Bits.toText(actual.bits(i), actual.dtype),
                        expected.slack(i),
                        Bits.toText(expected.bits(i), expected.dtype));
            }
            if (Double.isFinite(expected.real(i)) && Double.isFinite(actual.real(i))) {
                pairs.addData(expected.real(i), actual.real(i));
            }
        }
        return new Comparison(name, mismatches, Optional.ofNullable(first), largest, pairs.getR());
    }

    private static List<Long> coordinates(long position, long[] shape) {
        List<Long> coordinates = new ArrayList<>();
        long rest = position;
        for (int axis = shape.length - 1; axis >= 0; axis--) {
            coordinates.addFirst(rest % shape[axis]);
            rest /= shape[axis];
        }
        return coordinates;
    }
}
