package dev.heddle.benchmarks.internal;

import dev.heddle.codegen.Executable;
import dev.heddle.codegen.Result;
import org.apache.commons.math3.stat.descriptive.rank.Median;

/** How long a call took, and what its last run gave. */
public record Timing(Result result, double millis) {
    public static Timing once(Executable.Call call) {
        long start = System.nanoTime();
        Result result = call.run();
        return new Timing(result, millisSince(start));
    }

    public static Timing median(Executable.Call call, int repeat) {
        Timing last = once(call);
        double[] millis = new double[repeat];
        millis[0] = last.millis();
        for (int run = 1; run < repeat; run++) {
            last = once(call);
            millis[run] = last.millis();
        }
        return new Timing(last.result(), new Median().evaluate(millis));
    }

    /**
     * Runs a call until no run has been clearly the fastest yet for a while, but for two to ten times that while, or until the thread
     * is interrupted. Gives the fastest run.
     */
    public static Timing warmUp(Executable.Call call, double steadyMillis) {
        long start = System.nanoTime();
        Timing best = once(call);
        long improved = System.nanoTime();
        double mark = best.millis();
        while (!Thread.currentThread().isInterrupted()
                && (millisSince(start) < 2 * steadyMillis
                        || (millisSince(improved) < steadyMillis && millisSince(start) < 10 * steadyMillis))) {
            Timing next = once(call);
            best = next.millis() < best.millis() ? next : best;
            if (next.millis() < 0.9 * mark) {
                mark = next.millis();
                improved = System.nanoTime();
            }
        }
        return best;
    }

    public static double millisSince(long startNanos) {
        return (double) (System.nanoTime() - startNanos) / 1e6;
    }
}
