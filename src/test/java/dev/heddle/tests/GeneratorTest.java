package dev.heddle.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.codegen.Program;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

class GeneratorTest {
    private static final int SAMPLE = 300;

    @Test
    void mostSchedulesAreAcceptedAndManyAreHard() {
        Census census = new Census();
        LongStream.range(0, 1500)
                .mapToObj(seed -> Recipe.of(seed).cook())
                .forEach(sample -> census.add(sample, sample.lower()));

        assertThat(census.acceptedWhole()).as("%s", census).isGreaterThan(0.5);
        assertThat(List.of(Census.GRID_REDUCTION, Census.SHARED_MEMORY, Census.RAGGED_SPLIT))
                .as("%s", census)
                .allMatch(feature -> census.share(feature) >= 0.1);
    }

    /** Runs as many accepted schedules as the property says, and saves a sample of them in {@code target/sample}. */
    @Test
    @EnabledIfSystemProperty(
            named = "heddle.schedules",
            matches = "[0-9]+",
            disabledReason = "set heddle.schedules for a long run")
    void aLongRunOfRandomSchedulesPasses() throws IOException {
        int wanted = Integer.getInteger("heddle.schedules");
        Path saved = Files.createDirectories(Runs.ROOT.resolve("src/test/target/sample"));
        Census census = new Census();
        AtomicLong seeds = new AtomicLong(Long.getLong("heddle.seed", 0));
        AtomicInteger passed = new AtomicInteger();
        IntStream.range(0, Runtime.getRuntime().availableProcessors())
                .parallel()
                .forEach(_ -> {
                    while (passed.get() < wanted) {
                        long seed = seeds.getAndIncrement();
                        Recipe.Case sample = Recipe.of(seed).cook();
                        if (passes(seed, sample, census)
                                && passed.incrementAndGet() % Math.max(1, wanted / SAMPLE) == 0) {
                            save(saved.resolve(seed + ".fusion"), sample);
                        }
                    }
                });
        System.out.println(passed + " passed; " + census);
    }

    private static boolean passes(long seed, Recipe.Case sample, Census census) {
        try {
            Optional<Program> program = sample.lower();
            census.add(sample, program);
            program.filter(Recipe::isQuick).ifPresent(quick -> Runs.assertCorrect(quick, seed));
            return program.filter(Recipe::isQuick).isPresent();
        } catch (AssertionError | RuntimeException failure) {
            throw new AssertionError("seed " + seed + ":\n" + sample.text(), failure);
        }
    }

    private static void save(Path path, Recipe.Case sample) {
        try {
            Files.writeString(path, sample.text());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
