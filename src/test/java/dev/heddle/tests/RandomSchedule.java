package dev.heddle.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.ir.Fusion;
import dev.heddle.ir.HeddleException;
import dev.heddle.schedule.ParallelType;
import dev.heddle.schedule.Schedule;
import dev.heddle.schedule.Stage;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/** Random primitives in roughly the order people use them: transforms, then placements, then bindings. */
final class RandomSchedule {
    private static final long[] FACTORS = {1, 2, 2, 3, 4, 4, 5, 8, 32};

    private final Random random;
    private final Schedule schedule;
    private final List<Stage> stages = new ArrayList<>();

    private RandomSchedule(Fusion fusion, Random random) {
        this.random = random;
        this.schedule = Schedule.of(fusion, "random");
        fusion.tensors().stream()
                .filter(tensor -> !fusion.inputs().contains(tensor))
                .map(schedule::stage)
                .forEach(stages::add);
    }

    static Schedule of(Fusion fusion, Random random) {
        RandomSchedule maker = new RandomSchedule(fusion, random);
        maker.repeat(8, maker::transform);
        maker.repeat(5, maker::factor);
        maker.repeat(5, maker::place);
        maker.repeat(3, maker::transform);
        maker.repeat(10, maker::bind);
        maker.repeat(2, maker::place);
        return maker.schedule;
    }

    private void repeat(int most, Consumer<Stage> step) {
        for (int count = random.nextInt(most + 1); count > 0; count--) {
            String before = schedule + schedule.loopNests();
            try {
                step.accept(anyStage());
            } catch (HeddleException _) {
                assertThat(schedule + schedule.loopNests())
                        .as("a refused step changes nothing")
                        .isEqualTo(before);
            }
        }
    }

    private void transform(Stage stage) {
        switch (random.nextInt(5)) {
            case 0 -> stage.merge(axis(stage), axis(stage));
            case 1 -> stage.reorder(RandomFusion.permutation(stage.axisCount(), random));
            default -> stage.split(axis(stage), FACTORS[random.nextInt(FACTORS.length)], random.nextInt(4) > 0);
        }
    }

    private void factor(Stage stage) {
        stages.add(stage.rFactor(axis(stage)));
    }

    private void place(Stage consumer) {
        Stage producer = random.nextInt(6) == 0 ? schedule.stage("x") : anyStage();
        producer.computeAt(consumer, random.nextInt(consumer.axisCount() + 1), random.nextBoolean());
    }

    private void bind(Stage stage) {
        List<ParallelType> common = List.of(ParallelType.TIDx, ParallelType.TIDx, ParallelType.BIDx, ParallelType.BIDx);
        List<ParallelType> choices = random.nextBoolean() ? common : List.of(ParallelType.values());
        if (random.nextInt(4) == 0) {
            stage.parallelizeAllLike();
        } else {
            stage.axis(axis(stage)).parallelize(choices.get(random.nextInt(choices.size())));
        }
    }

    private Stage anyStage() {
        return stages.get(random.nextInt(stages.size()));
    }

    private int axis(Stage stage) {
        return random.nextInt(Math.max(1, stage.axisCount()));
    }
}
