package dev.heddle.benchmarks.internal;

import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The memory's own speed: a copy that reads half of some bytes and writes the other half. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and then calls the setup.
public class CopyBenchmark {
    /** A smaller share is not worth waking a thread for. */
    private static final int LEAST_SHARE = 256 * 1024;

    @Param("134217728")
    public long bytes;

    @Param("1")
    public int threads;

    private long[][] from;
    private long[][] to;

    @Setup
    public void allocate() {
        int shares = Math.clamp(bytes / LEAST_SHARE, 1, threads);
        from = new long[shares][Math.toIntExact(bytes / 2 / Long.BYTES / shares)];
        to = new long[shares][from[0].length];
    }

    @Benchmark
    public Object copy() {
        IntStream.range(0, from.length)
                .parallel()
                .forEach(share -> System.arraycopy(from[share], 0, to[share], 0, from[share].length));
        return to;
    }
}
