package dev.heddle.benchmarks.internal;

import dev.heddle.bench.Bench;
import dev.heddle.codegen.Backend;
import dev.heddle.codegen.Executable;
import dev.heddle.codegen.Result;
import dev.heddle.sim.CodePath;
import dev.heddle.sim.Simulator;
import dev.heddle.sim.SimulatorOptions;
import java.io.IOException;
import java.nio.file.Path;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** What {@link Bench} has JMH fork for each schedule. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and then calls the setup.
public class ScheduleBenchmark {
    /** It and the sizes only label the result. */
    @Param("")
    public String schedule;

    @Param("")
    public String sizes;

    @Param("")
    public String file;

    @Param("1")
    public int threads;

    private Backend backend;
    private Executable.Call call;

    @Setup
    public void compile() throws IOException, ClassNotFoundException {
        Entry entry = Entry.read(Path.of(file));
        backend = Simulator.fast(SimulatorOptions.defaults()
                .target(entry.target())
                .threads(threads)
                .codePath(CodePath.VECTOR));
        call = entry.bind(backend);
    }

    @Benchmark
    public Result run() {
        return call.run();
    }

    @TearDown
    public void close() {
        backend.close();
    }
}
