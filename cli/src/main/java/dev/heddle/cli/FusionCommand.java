package dev.heddle.cli;

import dev.heddle.formats.FileAccess;
import dev.heddle.formats.FusionFile;
import dev.heddle.ir.Diagnostic;
import dev.heddle.ir.HeddleException;
import dev.heddle.ir.Location;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** What every command that takes a fusion has: its options, and the way that it reports a refusal. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
abstract class FusionCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "FILE", description = "A .fusion file.")
    Path file;

    @Option(
            names = "--schedule",
            paramLabel = "NAME",
            description = "One of the file's, or auto. Default: the file's first, else auto.")
    @Nullable
    String schedule;

    @Option(names = "--set", paramLabel = "NAME=INT", description = "Binds an extent symbol or a schedule parameter.")
    List<String> settings = new ArrayList<>();

    @Option(
            names = "--input",
            paramLabel = "NAME=FILE.npy|NUMBER",
            description = "A tensor, or a scalar parameter. Inputs that are not given are random.")
    List<String> inputs = new ArrayList<>();

    @Option(
            names = "--seed",
            paramLabel = "INT",
            description = "Seeds random inputs and the random block order. Default: 0.")
    long seed;

    /** Does the command's work, and gives its exit status. */
    abstract int execute(Request request);

    @Override
    public final Integer call() {
        List<String> lines = List.of();
        Optional<Location> fallback = Optional.empty();
        try {
            String text = FileAccess.readText(file);
            lines = FusionFile.lines(text);
            FusionFile source = FusionFile.parse(text, file.toString());
            fallback = Optional.of(source.location());
            return execute(Request.of(source, schedule, settings, inputs, seed));
        } catch (HeddleException refusal) {
            // The steps of the automatic schedule stand in no text, so what goes wrong with them is laid at the fusion.
            Diagnostic found = refusal.diagnostic();
            Optional<Location> inText = found.location().filter(place -> place.column() > 0);
            return report(new Diagnostic(found.code(), found.message(), inText.isPresent() ? inText : fallback), lines);
        } catch (OutOfMemoryError _) {
            return report(
                    Diagnostic.Code.LIMIT
                            .error(
                                    "this needs more than the JVM's %d MB of heap; use smaller sizes, or raise it as in HEDDLE_OPTS=-Xmx32g",
                                    Runtime.getRuntime().maxMemory() >> 20)
                            .diagnostic(),
                    lines);
        }
    }

    private int report(Diagnostic diagnostic, List<String> lines) {
        Optional<Location> location = diagnostic.location();
        err().println((location.isEmpty() ? "heddle: " : "") + diagnostic);
        location.filter(place -> place.line() <= lines.size()).ifPresent(place -> {
            // Control characters could drive the terminal. Tabs stay, so that the caret lines up.
            String line = lines.get(place.line() - 1).replaceAll("[\\p{Cc}&&[^\\t]]", "?");
            err().println(line);
            err().println(line.replaceAll("[^\\t]", " ").substring(0, place.column() - 1) + "^");
        });
        return Main.REFUSED;
    }

    final PrintWriter out() {
        return spec.commandLine().getOut();
    }

    final PrintWriter err() {
        return spec.commandLine().getErr();
    }
}
