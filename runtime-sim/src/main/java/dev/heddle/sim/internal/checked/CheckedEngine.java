package dev.heddle.sim.internal.checked;

import dev.heddle.codegen.Finding;
import dev.heddle.codegen.FindingsException;
import dev.heddle.codegen.KernelCounters;
import dev.heddle.codegen.Launch;
import dev.heddle.codegen.Program;
import dev.heddle.codegen.internal.cuda.CudaSource;
import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.codegen.internal.kernel.Kernel;
import dev.heddle.sim.internal.Engine;
import dev.heddle.sim.internal.Settings;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;

/** Runs a program's launches through the {@link Interpreter}, and then looks for outputs that nothing wrote. */
public final class CheckedEngine implements Engine {
    private final Settings settings;

    public CheckedEngine(Settings settings) {
        this.settings = settings;
    }

    @Override
    public Loaded load(Program program) {
        CudaSource source = program.source();
        List<Launch> launches = program.launches();
        return memory -> () -> run(program, launches.iterator(), new CheckedRun(program, source, memory));
    }

    private Observations run(Program program, Iterator<Launch> launches, CheckedRun run) {
        List<KernelCounters> counters = new ArrayList<>();

        for (Kernel kernel : program.expandedKernels()) {
            CheckedLaunch launch = new CheckedLaunch(kernel, run, settings);
            launch.run();
            if (settings.counts()) {
                counters.add(launch.meter.reading(
                        launches.next(), program.target().occupancy(launch.threads, launch.layout.bytes(), 1)));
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

    private static void findUnwritten(Program program, LongStream places, Buffer output, CheckedRun run) {
        Cells cells = run.cells(output);
        if (cells.isAllDefined()) {
            return;
        }
        places.filter(position -> !cells.isDefined((int) position)).findFirst().ifPresent(position -> {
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
