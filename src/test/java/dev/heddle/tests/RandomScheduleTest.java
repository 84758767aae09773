package dev.heddle.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.codegen.internal.kernel.Kernel;
import dev.heddle.codegen.internal.kernel.Statement;
import dev.heddle.ir.Diagnostic;
import dev.heddle.ir.Fusion;
import dev.heddle.ir.HeddleException;
import dev.heddle.schedule.Schedule;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class RandomScheduleTest {
    /** Keeps the test quick: a few random schedules recompute a great deal, or launch a great many idle threads. */
    private static final double MAX_THREAD_STEPS = 3e6;

    @Property(tries = 300, seed = "1", shrinking = ShrinkingMode.OFF)
    void aScheduleNeverChangesAResult(@ForAll long seed) {
        Random random = new Random(seed);
        Fusion fusion = RandomFusion.of(random);
        Schedule schedule = RandomSchedule.of(fusion, random);
        Map<String, Long> sizes = RandomFusion.sizes(fusion, random);
        Assume.that(isWorthRunning(schedule, sizes));
        try {
            Runs.assertCorrect(schedule, sizes);
        } catch (AssertionError | RuntimeException failure) {
            throw new AssertionError("with " + sizes + ":\n" + fusion + schedule, failure);
        }
    }

    @Property(tries = 200, seed = "2", shrinking = ShrinkingMode.OFF)
    void printedTextParsesBackToAnEqualSchedule(@ForAll long seed) {
        Random random = new Random(seed);
        Schedule schedule = RandomSchedule.of(RandomFusion.of(random), random);
        Schedule parsed = Runs.schedule(schedule.fusion().toString() + schedule);
        assertThat(parsed).isEqualTo(schedule);
        assertThat(parsed.loopNests()).isEqualTo(schedule.loopNests());
    }

    @Property(tries = 60, seed = "3", shrinking = ShrinkingMode.OFF)
    void theAutomaticScheduleIsNeverRefused(@ForAll long seed) {
        Random random = new Random(seed);
        Fusion fusion = RandomFusion.of(random);
        Runs.assertCorrect(Schedule.auto(fusion), RandomFusion.sizes(fusion, random));
    }

    static boolean isWorthRunning(Schedule schedule, Map<String, Long> sizes) {
        try {
            return Runs.lower(schedule, sizes).collectiveKernels().stream()
                            .mapToDouble(kernel -> steps(kernel.body(), kernel)
                                    * (double) kernel.geometry().blocks()
                                    * (kernel.geometry().threads() + 8))
                            .sum()
                    < MAX_THREAD_STEPS;
        } catch (HeddleException refusal) {
            assertThat(refusal.diagnostic().code()).isEqualTo(Diagnostic.Code.LAUNCH);
            return false;
        }
    }

    private static double steps(List<Statement> body, Kernel kernel) {
        return body.stream()
                .mapToDouble(statement -> 1
                        + steps(statement.body(), kernel)
                                * (statement instanceof Statement.For loop
                                        ? (double) loop.variable().extent().evaluate(kernel::size)
                                        : 1))
                .sum();
    }
}
