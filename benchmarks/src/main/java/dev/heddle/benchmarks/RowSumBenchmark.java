package dev.heddle.benchmarks;

import dev.heddle.codegen.Executable;
import dev.heddle.codegen.Result;
import dev.heddle.ir.DType;
import dev.heddle.ir.Fusion;
import dev.heddle.ir.Tensor;
import dev.heddle.ir.TensorView;
import dev.heddle.schedule.ParallelType;
import dev.heddle.schedule.Schedule;
import dev.heddle.schedule.Stage;
import dev.heddle.sim.CodePath;
import dev.heddle.sim.Simulator;
import dev.heddle.sim.SimulatorOptions;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Negated row sums, with each row spread over 1, 4 or 32 blocks. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(value = 1, jvmArgsAppend = "--add-modules=jdk.incubator.vector")
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and then calls the setup.
public class RowSumBenchmark {
    @Param({"1", "4", "32"})
    public int gdimx;

    /** Many short rows, and one long one that only a grid reduction can share between cores. */
    @Param({"100x10000", "1x1000000"})
    public String shape;

    private Simulator simulator;
    private Executable.Call call;

    @Setup
    public void compile() {
        long[] extents = Pattern.compile("x")
                .splitAsStream(shape)
                .mapToLong(Long::parseLong)
                .toArray();
        simulator = Simulator.fast(SimulatorOptions.defaults().codePath(CodePath.VECTOR));
        call = simulator
                .compile(schedule())
                .bind(List.of(Tensor.random(DType.F32, 0, extents)), List.of(Tensor.zeros(DType.F32, extents[0])));
    }

    private Schedule schedule() {
        Fusion.Builder builder = Fusion.builder("row_sum_neg");
        TensorView s = builder.input("x", DType.F32, "M", "N").sum(1).named("s");
        TensorView y = s.neg().named("y");
        Schedule grid = Schedule.of(builder.build(y));
        Stage sum = grid.stage(s).split(1, 128).split(1, gdimx);
        sum.rFactor(1);
        sum.computeAt(grid.stage(y), -1);
        sum.axis(0).parallelize(ParallelType.BIDy);
        sum.axis(-2).parallelize(ParallelType.BIDx);
        sum.axis(-1).parallelize(ParallelType.TIDx);
        sum.parallelizeAllLike();
        return grid;
    }

    @Benchmark
    public Result rowSum() {
        return call.run();
    }

    @TearDown
    public void close() {
        simulator.close();
    }
}
