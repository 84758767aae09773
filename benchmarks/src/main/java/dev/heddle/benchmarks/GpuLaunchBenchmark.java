package dev.heddle.benchmarks;

import dev.heddle.cuda.Cuda;
import dev.heddle.cuda.CudaStream;
import dev.heddle.cuda.DeviceCall;
import dev.heddle.ir.DType;
import dev.heddle.ir.Fusion;
import dev.heddle.ir.Layout;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** The host's time to queue a cached launch on a GPU. Each batch waits once, and is short enough for the queue to hold it. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(value = 1, jvmArgsAppend = "--enable-native-access=ALL-UNNAMED")
@SuppressWarnings("NullAway.Init") // JMH calls the setup first.
public class GpuLaunchBenchmark {
    private static final int BATCH = 256;
    private Cuda device;
    private CudaStream stream;
    private DeviceCall call;

    @Setup
    public void compile() {
        Fusion.Builder builder = Fusion.builder("scale");
        device = Cuda.open();
        stream = device.newStream();
        call = device.compile(
                        builder.build(builder.input("x", DType.F32, "N").mul(2).add(1)))
                .bindOnDevice(
                        List.of(device.zeros(DType.F32, Layout.ROW_MAJOR, 1000)),
                        List.of(device.zeros(DType.F32, Layout.ROW_MAJOR, 1000)));
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void launch() {
        for (int i = 0; i < BATCH; i++) {
            call.launch(stream);
        }
        stream.synchronize();
    }

    @TearDown
    public void close() {
        device.close();
    }
}
