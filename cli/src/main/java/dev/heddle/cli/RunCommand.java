package dev.heddle.cli;

import dev.heddle.benchmarks.internal.Timing;
import dev.heddle.codegen.Executable;
import dev.heddle.codegen.Program;
import dev.heddle.codegen.Result;
import dev.heddle.formats.FusionFile;
import dev.heddle.formats.Npy;
import dev.heddle.ir.Diagnostic;
import dev.heddle.ir.Fusion;
import dev.heddle.ir.Signature;
import dev.heddle.ir.Tensor;
import dev.heddle.ir.TensorView;
import dev.heddle.ir.reference.Comparison;
import dev.heddle.ir.reference.Reference;
import dev.heddle.schedule.Target;
import dev.heddle.sim.BlockOrder;
import dev.heddle.sim.CodePath;
import dev.heddle.sim.Simulator;
import dev.heddle.sim.SimulatorOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "run", description = "Runs a fusion and prints a summary of its outputs.", sortOptions = false)
final class RunCommand extends FusionCommand {
    /** Long enough for the fast simulator to move to its vector code, and for the JIT to compile that. */
    private static final double STEADY_MILLIS = 1000;

    enum Choice {
        FAST,
        CHECKED,
        REFERENCE
    }

    @Option(names = "--backend", paramLabel = "NAME", description = "fast (default), checked or reference.")
    @Nullable
    Choice chosen;

    @Option(names = "--output", paramLabel = "DIR", description = "Writes DIR/NAME.npy for each output.")
    @Nullable
    Path output;

    @Option(
            names = "--verify",
            description = "Compares with the reference evaluator, and fails beyond what rounding explains.")
    boolean verify;

    @Option(names = "--block-order", paramLabel = "ORDER", description = "forward (default), reverse or random.")
    BlockOrder blockOrder = BlockOrder.FORWARD;

    @Option(
            names = "--code-path",
            paramLabel = "PATH",
            description = "The fast backend's code: auto (default), scalar or vector.")
    CodePath codePath = CodePath.AUTO;

    @Option(names = "--threads", paramLabel = "N", description = "The fast backend's threads. Default: all cores.")
    @Nullable
    Integer threads;

    @Option(
            names = "--repeat",
            paramLabel = "N",
            description = "Times N runs after warming up, and reports the median.")
    @Nullable
    Integer repeat;

    @Option(
            names = "--counters",
            description = "Counts what a GPU would do, in the checked simulator. The target is then sm_90 by default.")
    boolean counters;

    @Option(names = "--json", description = "Prints one JSON object.")
    boolean json;

    @Override
    Target usualTarget() {
        return counters ? Target.SM_90 : Target.JVM;
    }

    private Choice backend() {
        return chosen != null ? chosen : counters ? Choice.CHECKED : Choice.FAST;
    }

    @Override
    int execute(FusionFile source) {
        Request request = request(source);
        if (repeat != null && repeat < 1) {
            throw Diagnostic.Code.INPUT.error("--repeat takes 1 or more, but was given %d", repeat);
        }
        if (counters && backend() != Choice.CHECKED) {
            throw Diagnostic.Code.INPUT.error("only the checked backend counts; leave out --backend or --counters");
        }
        SimulatorOptions options = SimulatorOptions.defaults()
                .target(request.target())
                .blockOrder(blockOrder, request.seed())
                .codePath(codePath)
                .collectFindings();
        options = threads == null ? options : options.threads(threads);
        options = counters ? options.count() : options;
        RunReport report;
        // The reference backend lowers the schedule too, since a bad one is refused on every backend.
        try (Simulator simulator = backend() == Choice.FAST ? Simulator.fast(options) : Simulator.checked(options)) {
            report = run(request, simulator);
        }
        out().print(json ? report.json() : report.text());
        if (output != null) {
            for (TensorView tensor : request.fusion().outputs()) {
                Npy.write(
                        output.resolve(tensor.name() + ".npy"), report.result().output(tensor));
            }
        }
        return report.passed() ? 0 : 1;
    }

    private RunReport run(Request request, Simulator simulator) {
        Fusion fusion = request.fusion();
        Signature signature = request.signature();
        long start = System.nanoTime();
        Executable executable = request.written().map(simulator::compile).orElseGet(() -> simulator.compile(fusion));
        Program program = executable.program(signature);
        double compileMillis = Timing.millisSince(start);

        List<Tensor> arguments = request.arguments(signature);
        Executable.Call call = backend() == Choice.REFERENCE
                ? () -> new Result(
                        fusion,
                        Reference.evaluate(fusion, signature.sizes(), arguments).outputs(),
                        List.of(),
                        List.of())
                : executable.bind(
                        signature.sizes(),
                        arguments,
                        fusion.outputs().stream().map(signature::allocate).toList());
        if (repeat != null) {
            Timing _ = Timing.warmUp(call, STEADY_MILLIS);
        }
        Timing timing = repeat == null ? Timing.once(call) : Timing.median(call, repeat);
        Optional<List<Comparison>> comparisons = verify
                ? Optional.of(Reference.evaluate(fusion, signature.sizes(), arguments)
                        .compare(timing.result().outputs()))
                : Optional.empty();
        return new RunReport(
                fusion,
                backend().name().toLowerCase(Locale.ROOT),
                backend() == Choice.REFERENCE ? List.of() : program.launches(),
                timing.result(),
                compileMillis,
                timing.millis(),
                comparisons);
    }
}
