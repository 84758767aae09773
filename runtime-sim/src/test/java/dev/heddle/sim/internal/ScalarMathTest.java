package dev.heddle.sim.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.DoubleUnaryOperator;
import org.apache.commons.math3.special.Erf;
import org.junit.jupiter.api.Test;

class ScalarMathTest {
    private interface FloatFunction {
        float apply(float x);
    }

    /** The largest error in ulps, over floats of both signs with a magnitude from 2^-30 to 128. */
    private static double largestError(FloatFunction function, DoubleUnaryOperator exact) {
        double largest = 0;
        for (int bits = Float.floatToIntBits(0x1p-30f); bits < Float.floatToIntBits(128); bits += 1009) {
            float x = Float.intBitsToFloat(bits) * (bits % 2 == 0 ? 1 : -1);
            double expected = exact.applyAsDouble(x);
            if (Float.isFinite((float) expected)) {
                largest = Math.max(largest, Math.abs(function.apply(x) - expected) / Math.ulp((float) expected));
            }
        }
        return largest;
    }

    @Test
    void theFunctionsAreWithinThreeUlps() {
        assertThat(largestError(ScalarMath::exp, Math::exp)).isLessThan(1.5);
        assertThat(largestError(ScalarMath::tanh, Math::tanh)).isLessThan(3);
        assertThat(largestError(ScalarMath::sigmoid, x -> 1 / (1 + Math.exp(-x))))
                .isLessThan(3);
        assertThat(largestError(ScalarMath::erf, Erf::erf)).isLessThan(2);
    }

    @Test
    void theEndsAreExact() {
        assertThat(ScalarMath.exp(0f)).isEqualTo(1);
        assertThat(ScalarMath.exp(Float.NEGATIVE_INFINITY)).isEqualTo(0);
        assertThat(ScalarMath.exp(88.8f)).isInfinite();
        assertThat(ScalarMath.tanh(Float.NEGATIVE_INFINITY)).isEqualTo(-1);
        assertThat(ScalarMath.erf(Float.POSITIVE_INFINITY)).isEqualTo(1);
        assertThat(ScalarMath.erf(Float.NaN)).isNaN();
    }
}
