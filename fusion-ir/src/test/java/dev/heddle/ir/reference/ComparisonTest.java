package dev.heddle.ir.reference;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.ir.DType;
import dev.heddle.ir.Layout;
import dev.heddle.ir.Tensor;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each of these passes a plain test of correlation somewhere. */
class ComparisonTest {
    private static Tensor tensor(String values) {
        double[] numbers = Stream.of(values.split(" ", -1))
                .mapToDouble(Double::parseDouble)
                .toArray();
        return Tensor.of(numbers, numbers.length);
    }

    @ParameterizedTest
    @CsvSource({
        "1 2 3, 5 5 5",
        "1 1 1, 2 2 2",
        "1, 2",
        "1 2 NaN, 1 2 0",
        "1 2 Infinity, 1 2 -Infinity",
        "1 2 3 4, 1 2 3 NaN"
    })
    void aConstantOrAMisplacedSpecialValueHasNoCorrelation(String expected, String actual) {
        Comparison comparison = Comparison.of(tensor(expected), tensor(actual), Tolerance.of(0.5, 0.1));

        assertThat(comparison.correlation()).isNaN();
        assertThat(comparison.passed()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(doubles = {1, 1e200, 1e-200})
    void aScaledAndShiftedResultCorrelatesButFails(double unit) {
        Comparison comparison = Comparison.of(
                Tensor.of(new double[] {unit, 2 * unit, 4 * unit}, 3),
                Tensor.of(new double[] {3 * unit, 5 * unit, 9 * unit}, 3),
                Tolerance.of(0, 0.5));

        assertThat(comparison.correlation()).isBetween(1 - 1e-12, 1 + 1e-12);
        assertThat(comparison.mismatches()).isEqualTo(3);
        assertThat(comparison.largestError() / unit).isBetween(4.999, 5.001);
    }

    @Test
    void ulpsAreThoseOfTheActualTypeInAnyLayout() {
        Tensor expected = tensor("1 NaN -Infinity 256");
        Tensor actual = tensor("1 NaN -Infinity 262").cast(DType.BF16).toLayout(Layout.TILED);

        assertThat(Comparison.of(expected, actual, Tolerance.ulps(3)).passed()).isTrue();
        assertThat(Comparison.of(expected, actual, Tolerance.ulps(2)))
                .hasToString(
                        "actual: FAILED at 1 elements, largest error 6.00 (3.00 ulps), correlation 1.000000000\n  actual[3] is 262.0, but should be within 4.00 of 256.0");
    }

    @Test
    void largeIntegersAndShapesAreToldApart() {
        Tensor large = Tensor.of(new long[] {Long.MAX_VALUE}, 1);

        assertThat(Comparison.of(large, Tensor.of(new long[] {Long.MAX_VALUE - 2}, 1), Tolerance.EXACT)
                        .largestError())
                .isEqualTo(2);
        assertThatThrownBy(() -> Comparison.of(large, Tensor.of(new long[1], 1, 1), Tolerance.EXACT))
                .hasMessageContaining("error[shape]");
    }
}
