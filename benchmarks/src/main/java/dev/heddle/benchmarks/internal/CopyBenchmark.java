package dev.heddle.benchmarks.internal;

import dev.heddle.cuda.Cuda;
import dev.heddle.cuda.DeviceTensor;
import dev.heddle.ir.DType;
import dev.heddle.ir.Layout;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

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

    @Param("SIMULATOR")
    public Machine machine;

    private Runnable copying;
    private Runnable closing = () -> {};

    @Setup
    public void allocate() {
        copying = machine == Machine.GPU ? onDevice() : onHost();
    }

    private Runnable onHost() {
        int shares = Math.clamp(bytes / LEAST_SHARE, 1, threads);
        long[][] from = new long[shares][Math.toIntExact(bytes / 2 / Long.BYTES / shares)];
        long[][] to = new long[shares][from[0].length];
        if (shares == 1) {
            return () -> System.arraycopy(from[0], 0, to[0], 0, from[0].length);
        }
        return () -> IntStream.range(0, shares)
                .parallel()
                .forEach(share -> System.arraycopy(from[share], 0, to[share], 0, from[share].length));
    }

    private Runnable onDevice() {
        Cuda device = Cuda.open();
        closing = device::close;
        DeviceTensor from = device.zeros(DType.BOOL, Layout.ROW_MAJOR, bytes / 2);
        DeviceTensor to = device.zeros(DType.BOOL, Layout.ROW_MAJOR, bytes / 2);
        return () -> to.copyFrom(from);
    }

    @TearDown
    public void close() {
        closing.run();
    }

    @Benchmark
    public void copy() {
        copying.run();
    }
}
