package dev.heddle.cli;

import dev.heddle.codegen.Program;
import dev.heddle.formats.FusionFile;
import dev.heddle.ir.Diagnostic;
import dev.heddle.ir.Signature;
import dev.heddle.schedule.Schedule;
import dev.heddle.sim.Simulator;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "emit", description = "Prints the kernels, or a step on the way to them.", sortOptions = false)
final class EmitCommand extends FusionCommand {
    /** A size for looking at kernels. Where they depend on it, they say so. */
    private static final long ASSUMED_SIZE = 1024;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "cuda (default), java, loops, kernel-ir or schedule.")
    String format = "cuda";

    @Override
    int execute(FusionFile source) {
        Request request = request(source);
        out().print(
                        switch (format) {
                            case "cuda" -> lower(request).cuda();
                            case "java" -> Simulator.javaSource(lower(request));
                            case "kernel-ir" -> lower(request).kernelIr();
                            case "loops" -> schedule(request).loopNests();
                            case "schedule" -> schedule(request).toString();
                            default ->
                                throw Diagnostic.Code.INPUT.error(
                                        "there is no format `%s`; use cuda, java, loops, kernel-ir or schedule",
                                        format);
                        });
        return 0;
    }

    private Schedule schedule(Request request) {
        return request.written().orElseGet(() -> request.schedule(signature(request)));
    }

    private Program lower(Request request) {
        return request.lower(signature(request));
    }

    private Signature signature(Request request) {
        return Signature.assuming(request.fusion(), request.sizes(), request.given(), symbol -> {
            err().println("note: assuming " + symbol + " = " + ASSUMED_SIZE + "; --set gives another size");
            return ASSUMED_SIZE;
        });
    }
}
