package dev.heddle.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.codegen.Program;
import dev.heddle.formats.FileAccess;
import dev.heddle.formats.FusionFile;
import dev.heddle.ir.Fusion;
import dev.heddle.ir.HeddleException;
import dev.heddle.ir.Tensor;
import dev.heddle.ir.TensorView;
import dev.heddle.schedule.Schedule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each file in {@code resources/cases}. Its comments say at which sizes ({@code # run:}), on which values ({@code # values:}) and what must come of it
 * ({@code # expect:}); unless it is refused, the outputs must be right on every backend.
 */
class CasesTest {
    static Stream<Arguments> cases() throws IOException {
        Path root = Runs.ROOT.resolve("src/test/resources/cases");
        try (Stream<Path> files = Files.walk(root)) {
            return files.filter(Files::isRegularFile).sorted().toList().stream()
                    .flatMap(file -> directives(file, "run").stream()
                            .map(run -> Arguments.of(root.relativize(file).toString(), run, file)));
        }
    }

    @ParameterizedTest(name = "{0} {1}")
    @MethodSource("cases")
    void meetsItsExpectations(String name, String run, Path path) {
        FusionFile file = FusionFile.read(path);
        Map<String, Long> sizes = new HashMap<>();
        Map<String, Long> parameters = new HashMap<>();
        Pattern.compile("(\\w+)=(\\d+)")
                .matcher(run)
                .results()
                .forEach(setting -> (file.fusion().symbols().contains(setting.group(1)) ? sizes : parameters)
                        .put(setting.group(1), Long.valueOf(setting.group(2))));
        List<String> expected = directives(path, "expect");
        for (String schedule : file.scheduleNames()) {
            try {
                Schedule scheduled = file.schedule(schedule, parameters);
                Runs.assertCorrect(scheduled, inputs(file.fusion(), sizes, directives(path, "values")));
                Program program = Runs.lower(scheduled, sizes);
                assertThat(List.of("kernels=" + program.launches().size(), "correct-or-refused"))
                        .as(name)
                        .containsAll(expected);
            } catch (HeddleException refusal) {
                assertThat(expected.stream().map(outcome -> outcome.replace("correct-or-refused", "error=schedule")))
                        .as(refusal.getMessage())
                        .containsExactly("error=" + refusal.diagnostic().code());
            }
        }
    }

    /** Values of one sign show up a wrong identity, and an element that is lost or counted twice. */
    private static List<Tensor> inputs(Fusion fusion, Map<String, Long> sizes, List<String> values) {
        List<Tensor> inputs = new ArrayList<>(Runs.randomInputs(fusion, sizes));
        for (String directive : values) {
            assertThat(directive).isIn("x=positive", "x=negative");
            int x = fusion.inputs().stream().map(TensorView::name).toList().indexOf("x");
            double sign = directive.equals("x=positive") ? 1 : -1;
            Tensor mixed = inputs.get(x);
            double[] signed = Arrays.stream(mixed.toDoubleArray())
                    .map(value -> sign * (Math.abs(value) + 1))
                    .toArray();
            inputs.set(x, Tensor.of(signed, mixed.shape()).cast(mixed.dtype()));
        }
        return inputs;
    }

    private static List<String> directives(Path file, String key) {
        String prefix = "# " + key + ":";
        return FileAccess.readText(file)
                .lines()
                .filter(line -> line.startsWith(prefix))
                .map(line -> line.substring(prefix.length()).strip())
                .toList();
    }
}
