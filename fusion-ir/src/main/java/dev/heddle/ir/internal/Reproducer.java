package dev.heddle.ir.internal;

import dev.heddle.ir.Fusion;
import dev.heddle.ir.HeddleException;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;

/** Has a fault of Heddle's own carry the text that reproduces it. */
public final class Reproducer {
    private Reproducer() {}

    /** Does some work on a fusion, under a schedule that prints as {@code .fusion} text. */
    public static <T> T around(Fusion fusion, Object schedule, Object sizes, Supplier<T> work) {
        try {
            return work.get();
        } catch (HeddleException | CancellationException expected) {
            throw expected;
        } catch (RuntimeException | StackOverflowError fault) {
            throw new IllegalStateException(
                    "an internal error of Heddle's, which this text reproduces:\n# at " + sizes + "\n" + fusion + "\n"
                            + schedule,
                    fault);
        }
    }
}
