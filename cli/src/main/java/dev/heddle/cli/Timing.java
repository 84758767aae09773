package dev.heddle.cli;

import dev.heddle.codegen.Executable;
import dev.heddle.codegen.Result;
import org.apache.commons.math3.stat.descriptive.rank.Median;

/** How long a call took, and what its last run gave. */
record Timing(Result result, double millis) {
    /** Long enough for the fast simulator to move to its vector code, and for the JIT to compile that. */
    private static final double MIN_WARM_UP_MILLIS = 2000;

    private static final double MAX_WARM_UP_MILLIS = 10_000;

    /** Warming up ends when no run has been clearly the fastest yet for this long. */
    private static final double STEADY_MILLIS = 1000;

    static Timing once(Executable.Call call) {
        long start = System.nanoTime();
        Result result = call.run();
        return new Timing(result, millisSince(start));
    }

    static Timing median(Executable.Call call, int repeat) {
        Timing last = warmUp(call);
        double[] millis = new double[repeat];
        for (int run = 0; run < repeat; run++) {
            last = once(call);
            millis[run] = last.millis();
        }
        return new Timing(last.result(), new Median().evaluate(millis));
    }

    private static Timing warmUp(Executable.Call call) {
        long start = System.nanoTime();
        long improved = start;
        Timing best = once(call);
        while (millisSince(start) < MIN_WARM_UP_MILLIS
                || (millisSince(improved) < STEADY_MILLIS && millisSince(start) < MAX_WARM_UP_MILLIS)) {
            Timing next = once(call);
            if (next.millis() < 0.9 * best.millis()) {
                best = next;
                improved = System.nanoTime();
            }
        }
        return best;
    }

    static double millisSince(long startNanos) {
        return (double) (System.nanoTime() - startNanos) / 1e6;
    }
}
