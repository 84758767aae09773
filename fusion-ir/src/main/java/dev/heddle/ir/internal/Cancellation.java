package dev.heddle.ir.internal;

import java.util.concurrent.CancellationException;

/** Long work ends when the thread that asked for it is interrupted. The flag stays set. */
public final class Cancellation {
    private Cancellation() {}

    public static void check() {
        check(Thread.currentThread());
    }

    public static void check(Thread caller) {
        if (caller.isInterrupted()) {
            throw new CancellationException("interrupted");
        }
    }
}
