package dev.heddle.tests;

import dev.heddle.codegen.Program;
import dev.heddle.formats.FileAccess;
import dev.heddle.formats.FusionFile;
import dev.heddle.formats.Literals;
import dev.heddle.ir.Tensor;
import dev.heddle.ir.TensorView;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One run of a file in {@code resources/cases}. The file's comments say at which sizes ({@code # run:}), on which values
 * ({@code # values:}) and what must come of it ({@code # expect:}).
 */
record CaseFile(Path path, String run) {
    private static final Path ROOT = Runs.ROOT.resolve("src/test/resources/cases");
    private static final Pattern VALUES = Pattern.compile("(\\w+)=(\\w+)(?:\\((-?\\d+)(?:,(-?\\d+))?\\))?");

    static List<CaseFile> all() throws IOException {
        try (Stream<Path> files = Files.walk(ROOT)) {
            return files.filter(Files::isRegularFile)
                    .sorted()
                    .flatMap(file -> directives(file, "run").stream().map(run -> new CaseFile(file, run)))
                    .toList();
        }
    }

    String name() {
        return ROOT.relativize(path).toString();
    }

    List<String> expectations() {
        return directives(path, "expect");
    }

    /** Each of the file's schedules, or the automatic one, lowered at this run's sizes. */
    List<Program> programs() {
        FusionFile file = FusionFile.read(path);
        Map<String, Long> sizes = new HashMap<>();
        Map<String, Long> parameters = new HashMap<>();
        List<String> inputs =
                file.fusion().inputs().stream().map(TensorView::name).toList();
        settings().forEach((name, value) -> {
            if (!inputs.contains(name)) {
                (file.fusion().symbols().contains(name) ? sizes : parameters).put(name, Long.valueOf(value));
            }
        });
        List<String> names = file.scheduleNames().isEmpty() ? List.of("auto") : file.scheduleNames();
        return names.stream()
                .map(name -> Runs.lower(file.schedule(name, parameters), sizes))
                .toList();
    }

    List<Tensor> inputs(Program program) {
        List<TensorView> parameters = program.fusion().inputs();
        List<Tensor> inputs = new ArrayList<>(
                Runs.randomInputs(program.fusion(), program.signature().sizes()));
        for (int i = 0; i < inputs.size(); i++) {
            TensorView parameter = parameters.get(i);
            if (settings().containsKey(parameter.name())) {
                inputs.set(
                        i,
                        Tensor.scalar(
                                parameter.dtype(),
                                Literals.parse(settings().get(parameter.name())).orElseThrow()));
            }
            for (MatchResult asked : VALUES.matcher(String.join(" ", directives(path, "values")))
                    .results()
                    .toList()) {
                if (asked.group(1).equals(parameter.name())) {
                    double[] values = Arrays.stream(inputs.get(i).toDoubleArray())
                            .map(shaping(asked))
                            .toArray();
                    inputs.set(i, Tensor.of(values, inputs.get(i).shape()).cast(parameter.dtype()));
                }
            }
        }
        return inputs;
    }

    /** Values of one sign show up a wrong identity, and an element that is lost or counted twice. */
    private static DoubleUnaryOperator shaping(MatchResult asked) {
        double first = asked.group(3) == null ? 0 : Double.parseDouble(asked.group(3));
        return switch (asked.group(2)) {
            case "positive" -> value -> Math.abs(value) + 1;
            case "negative" -> value -> -Math.abs(value) - 1;
            case "ties" -> value -> Math.rint(Math.clamp(value, -1, 1));
            case "offset" -> value -> value + first;
            case "range" -> value -> first + Math.abs(value) % (Double.parseDouble(asked.group(4)) - first);
            default -> throw new IllegalArgumentException("unknown values: " + asked.group());
        };
    }

    private Map<String, String> settings() {
        return Pattern.compile("(\\w+)=(\\S+)")
                .matcher(run)
                .results()
                .collect(Collectors.toMap(pair -> pair.group(1), pair -> pair.group(2)));
    }

    private static List<String> directives(Path file, String key) {
        String prefix = "# " + key + ":";
        return FileAccess.readText(file)
                .lines()
                .filter(line -> line.startsWith(prefix))
                .map(line -> line.substring(prefix.length()).strip())
                .toList();
    }

    @Override
    public String toString() {
        return name() + " " + run;
    }
}
