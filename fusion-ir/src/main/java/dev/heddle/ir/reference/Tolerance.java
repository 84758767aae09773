package dev.heddle.ir.reference;

import dev.heddle.ir.DType;
import dev.heddle.ir.Diagnostic;

/** How far an element may be from the expected one. NaN and the infinities must always be in their places. */
public final class Tolerance {
    public static final Tolerance EXACT = new Tolerance(0, 0, 0);

    private final double absolute;
    private final double relative;
    private final double ulps;

    private Tolerance(double absolute, double relative, double ulps) {
        if (!(absolute >= 0 && relative >= 0 && ulps >= 0 && Double.isFinite(absolute + relative + ulps))) {
            throw Diagnostic.Code.INPUT.error("a tolerance is a finite number of 0 or more");
        }
        this.absolute = absolute;
        this.relative = relative;
        this.ulps = ulps;
    }

    /** Within {@code absolute + relative * abs(expected)}. */
    public static Tolerance of(double absolute, double relative) {
        return new Tolerance(absolute, relative, 0);
    }

    /** Within this many units in the last place of the actual tensor's type. */
    public static Tolerance ulps(double ulps) {
        return new Tolerance(0, 0, ulps);
    }

    double around(double expected, DType type) {
        return Double.isFinite(expected)
                ? absolute + relative * Math.abs(expected) + ulps * Comparison.unit(expected, type)
                : 0;
    }
}
