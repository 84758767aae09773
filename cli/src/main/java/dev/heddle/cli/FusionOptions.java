package dev.heddle.cli;

import dev.heddle.schedule.Target;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options of every command that takes a fusion. */
final class FusionOptions {
    @Option(
            names = "--schedule",
            paramLabel = "NAME",
            description = "One of the file's, or auto. Default: the file's first, else auto; check takes all.")
    @Nullable
    String schedule;

    @Option(
            names = "--target",
            paramLabel = "NAME",
            description =
                    "sm_80, sm_90 or jvm: the limits, and what the automatic schedule is for. Default: jvm to run or tune, else sm_90.")
    @Nullable
    Target target;

    @Option(names = "--set", paramLabel = "NAME=INT", description = "Binds an extent symbol or a schedule parameter.")
    List<String> settings = new ArrayList<>();

    @Option(
            names = "--input",
            paramLabel = "NAME=VALUE|ARCHIVE",
            description =
                    "NAME=NUMBER, NAME=FILE.npy or NAME=ARCHIVE:TENSOR; or an archive (.npz, .safetensors) whose tensors bind by name. Inputs that are not given are random.")
    List<String> inputs = new ArrayList<>();

    @Option(
            names = "--seed",
            paramLabel = "INT",
            description = "Seeds random inputs and the random block order. Default: 0.")
    long seed;

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    void note(String text) {
        command.commandLine().getErr().println("note: " + SourceText.harmless(text));
    }
}
