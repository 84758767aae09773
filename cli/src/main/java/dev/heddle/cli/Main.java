package dev.heddle.cli;

import dev.heddle.ir.internal.Internal;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point of {@code ./heddle}. */
@Command(
        name = "heddle",
        description = "Schedules tensor expressions, emits CUDA, and simulates it on the JVM.",
        subcommands = {
            RunCommand.class,
            CheckCommand.class,
            EmitCommand.class,
            ExportCommand.class,
            BenchCommand.class,
            TuneCommand.class
        },
        footer = {
            "%nExamples:",
            "  heddle run examples/row-sum-neg.fusion --verify",
            "  heddle run examples/row-sum-neg.fusion --backend checked --set gdimx=32",
            "  heddle emit examples/softmax.fusion",
            "  heddle bench examples/row-sum-neg.fusion --sweep gdimx=1,4,32",
            "  heddle tune examples/softmax.fusion --seconds 20",
            "%nExit status: 0 success; 1 a finding, a mismatch or an unmet expectation; 2 the input was refused."
        })
public final class Main {
    static final int REFUSED = 2;

    @CommandLine.Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Shows this help.")
    boolean help;

    private Main() {}

    public static void main(String[] arguments) {
        System.exit(run(
                new PrintWriter(System.out, true, StandardCharsets.UTF_8),
                new PrintWriter(System.err, true, StandardCharsets.UTF_8),
                arguments));
    }

    /** Runs one command line, and gives its exit status. */
    @Internal
    public static int run(PrintWriter out, PrintWriter err, String... arguments) {
        int status = new CommandLine(new Main())
                .setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOverwrittenOptionsAllowed(true)
                .setParameterExceptionHandler((mistake, _) -> refuse(mistake, err))
                .execute(arguments);
        out.flush();
        err.flush();
        return status;
    }

    private static int refuse(ParameterException mistake, PrintWriter err) {
        err.println("heddle: error[input]: " + mistake.getMessage());
        if (!UnmatchedArgumentException.printSuggestions(mistake, err)) {
            err.println("Try: " + mistake.getCommandLine().getCommandSpec().qualifiedName() + " --help");
        }
        return REFUSED;
    }
}
