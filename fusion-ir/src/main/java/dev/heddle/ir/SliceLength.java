package dev.heddle.ir;

import dev.heddle.ir.Diagnostic.Code;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * How many elements a slice keeps. Clamping is no polynomial, so where it cannot be ruled out the length is a size of
 * its own. The host works it out, and kernels take it as an argument. Its name is its text.
 */
record SliceLength(Extent extent, Extent start, Extent stop, Extent step) {
    /** Each slice of a slice repeats the name of the one before. */
    private static final int MAX_TEXT = 10_000;

    Extent simplified() {
        if (symbols().findAny().isEmpty()) {
            return Extent.of(evaluate(_ -> 0));
        }
        if (step.isConstant()) {
            requirePositive(step.index().constant());
        }
        boolean inside = Stream.of(start, stop.minus(start), extent.minus(stop))
                .allMatch(gap -> gap.index().isMonotone());
        if (inside && (step.equals(Extent.ONE) || start.equals(stop))) {
            return stop.minus(start);
        }
        if (toString().length() > MAX_TEXT) {
            throw Code.LIMIT.error(
                    "too many slices of slices make up one extent; reshape to a new symbol between them");
        }
        return Extent.of(this);
    }

    Stream<String> symbols() {
        return Stream.of(extent, start, stop, step).flatMap(part -> part.symbols().stream());
    }

    long evaluate(ToLongFunction<String> symbols) {
        long length = Math.max(0, extent.evaluate(symbols));
        long stride = step.evaluate(symbols);
        requirePositive(stride);
        long span = clamp(stop.evaluate(symbols), length) - clamp(start.evaluate(symbols), length);
        return Math.ceilDiv(Math.max(0, span), stride);
    }

    private static long clamp(long position, long length) {
        return Math.clamp(position < 0 ? position + length : position, 0, length);
    }

    private static void requirePositive(long step) {
        if (step < 1) {
            throw Code.SHAPE.error("the step of a slice is 1 or more, but is %d; flip reverses an axis", step);
        }
    }

    @Override
    public String toString() {
        return "sliced(" + extent + ", " + start + ", " + stop + (step.equals(Extent.ONE) ? "" : ", " + step) + ")";
    }
}
