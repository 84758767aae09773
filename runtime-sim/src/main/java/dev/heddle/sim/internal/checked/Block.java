package dev.heddle.sim.internal.checked;

import dev.heddle.codegen.Finding;
import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.codegen.internal.kernel.Kernel;
import dev.heddle.schedule.ParallelType;
import java.util.List;
import java.util.function.Supplier;

/** The block that is running, the statement that it is at, and the way to report a fault there. */
final class Block {
    final Kernel kernel;
    final CheckedRun run;
    final Meter meter;
    BlockClock clock = new BlockClock(List.of());
    int line;

    Block(Kernel kernel, CheckedRun run, Meter meter) {
        this.meter = meter;
        this.kernel = kernel;
        this.run = run;
    }

    Access access(Buffer buffer, boolean writes) {
        return new Access(clock, run.era, clock.tick(), line, buffer, writes);
    }

    List<Long> coordinates(int thread) {
        long width = kernel.geometry().size(ParallelType.TIDx);
        long height = kernel.geometry().size(ParallelType.TIDy);
        return List.of(thread % width, thread / width % height, thread / width / height);
    }

    void report(Finding.Kind kind, String buffer, int thread, Supplier<String> message) {
        run.findings.add(
                kind,
                line,
                buffer,
                () -> new Finding(
                        kind, kernel.name(), line, buffer, clock.coordinates, coordinates(thread), message.get()));
    }

    /** Reports that a value that began as an unwritten element of {@code origin} got to {@code reached}. */
    void reportUndefined(Buffer buffer, String reached, Buffer origin, int thread) {
        report(
                Finding.Kind.UNDEFINED_VALUE,
                buffer.name(),
                thread,
                () -> "an undefined value reaches " + reached + "; it comes from " + origin.unwritten());
    }
}
