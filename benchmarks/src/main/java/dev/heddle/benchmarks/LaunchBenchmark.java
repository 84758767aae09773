package dev.heddle.benchmarks;

import dev.heddle.codegen.Executable;
import dev.heddle.codegen.Result;
import dev.heddle.ir.DType;
import dev.heddle.ir.Fusion;
import dev.heddle.ir.Tensor;
import dev.heddle.sim.Simulator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** What a call costs beyond its work: a pointwise fusion of 1,000 elements, whose kernel is cached. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(value = 1, jvmArgsAppend = "--add-modules=jdk.incubator.vector")
@SuppressWarnings("NullAway.Init") // JMH calls the setup first.
public class LaunchBenchmark {
    private final Tensor x = Tensor.random(DType.F32, 0, 1000);
    private Simulator simulator;
    private Executable executable;
    private Executable.Call call;

    @Setup
    public void compile() {
        Fusion.Builder builder = Fusion.builder("scale");
        simulator = Simulator.fast();
        executable = simulator.compile(
                builder.build(builder.input("x", DType.F32, "N").mul(2).add(1)));
        call = executable.bind(List.of(x), List.of(Tensor.zeros(DType.F32, 1000)));
    }

    @Benchmark
    public Result bound() {
        return call.run();
    }

    /** It checks the arguments, finds the program and allocates the output each time. */
    @Benchmark
    public Result unbound() {
        return executable.run(x);
    }

    @TearDown
    public void close() {
        simulator.close();
    }
}
