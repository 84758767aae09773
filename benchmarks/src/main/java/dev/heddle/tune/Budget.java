package dev.heddle.tune;

import dev.heddle.ir.Diagnostic;
import java.time.Duration;

record Budget(int trials, Duration time) {
    Budget {
        if (trials < 1) {
            throw Diagnostic.Code.INPUT.error("a search needs 1 trial or more, but was given %d", trials);
        }
        if (!time.isPositive()) {
            throw Diagnostic.Code.INPUT.error("a search needs some time, but was given %d ms", time.toMillis());
        }
    }

    /** The share that is spent, up to 1. */
    double spent(int done, double millis) {
        return Math.min(1, Math.max((double) done / trials, millis / (1e3 * time.getSeconds() + time.getNano() / 1e6)));
    }
}
