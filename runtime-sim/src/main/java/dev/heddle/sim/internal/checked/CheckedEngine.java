package dev.heddle.sim.internal.checked;

import dev.heddle.codegen.Finding;
import dev.heddle.codegen.FindingsException;
import dev.heddle.codegen.KernelCounters;
import dev.heddle.codegen.Launch;
import dev.heddle.codegen.Program;
import dev.heddle.codegen.internal.cuda.CudaSource;
import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.codegen.internal.kernel.Kernel;
import dev.heddle.codegen.internal.kernel.SharedLayout;
import dev.heddle.sim.internal.BlockSequence;
import dev.heddle.sim.internal.Engine;
import dev.heddle.sim.internal.Settings;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Runs a program's launches through the {@link Interpreter}, and then looks for outputs that nothing wrote. */
public final class CheckedEngine implements Engine {
    private final Settings settings;

    public CheckedEngine(Settings settings) {
        this.settings = settings;
    }

    @Override
    public Loaded load(Program program) {
        CudaSource source = program.source();
        return memory -> () -> run(program, new CheckedRun(program, source, memory));
    }

    private Observations run(Program program, CheckedRun run) {
        List<KernelCounters> counters = new ArrayList<>();
        Iterator<Launch> launches = program.launches().iterator();
        for (Kernel kernel : program.expandedKernels()) {
            SharedLayout layout = SharedLayout.of(kernel);
            Meter meter = new Meter(layout, settings.counts());
            launch(kernel, layout, meter, run);
            if (settings.counts()) {
                counters.add(meter.reading(
                        launches.next(),
                        program.target().occupancy(kernel.geometry().threads(), layout.bytes(), 1)));
            }
        }
        program.buffers()
                .outputs()
                .forEach((tensor, output) -> findUnwritten(program, CheckedRun.places(program, tensor), output, run));
        List<Finding> findings = run.findings.list();
        if (!settings.collects() && !findings.isEmpty()) {
            throw new FindingsException(findings);
        }
        return new Observations(findings, counters);
    }

    private void launch(Kernel kernel, SharedLayout layout, Meter meter, CheckedRun run) {
        BlockSequence sequence = new BlockSequence(kernel.geometry(), settings);
        Stream<List<Long>> blocks = LongStream.range(0, sequence.count())
                .map(sequence::blockAt)
                .mapToObj(
                        block -> List.of((long) sequence.x(block), (long) sequence.y(block), (long) sequence.z(block)));
        Function<Runnable, Interpreter> interpreters =
                gridBarrier -> new Interpreter(new Block(kernel, run, meter), layout, gridBarrier);
        if (kernel.isCooperative()) {
            CooperativeLaunch.run(kernel, interpreters, run, blocks);
        } else {
            blocks.forEach(interpreters.apply(() -> {})::runBlock);
        }
        run.era++;
    }

    private static void findUnwritten(Program program, LongStream places, Buffer output, CheckedRun run) {
        Cells cells = Objects.requireNonNull(run.global.get(output));
        places.filter(position -> cells.origin((int) position) != null)
                .findFirst()
                .ifPresent(position -> {
                    String kernel = program.expandedKernels().stream()
                            .filter(candidate -> candidate.buffers().contains(output))
                            .map(Kernel::name)
                            .findFirst()
                            .orElse(program.fusion().name());
                    String message = "nothing wrote " + output.name() + "[" + position + "]";
                    Finding.Kind kind = Finding.Kind.UNWRITTEN_OUTPUT;
                    run.findings.add(
                            kind,
                            0,
                            output.name(),
                            () -> new Finding(kind, kernel, 0, output.name(), List.of(), List.of(), message));
                });
    }

    @Override
    public void close() {}
}
