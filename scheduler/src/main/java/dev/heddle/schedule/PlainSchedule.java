package dev.heddle.schedule;

import dev.heddle.ir.Fusion;
import dev.heddle.ir.internal.Bfp8;
import dev.heddle.ir.internal.index.Index;
import dev.heddle.schedule.internal.Axis;
import dev.heddle.schedule.internal.Computation;
import dev.heddle.schedule.internal.Folding;
import dev.heddle.schedule.internal.Loop;
import dev.heddle.schedule.internal.StageState;
import dev.heddle.schedule.internal.Task;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Spreads each reduction, scan and output over the grid on its own, and folds everything else into them. It is written
 * with the public primitives alone, so it prints as text that can be edited.
 */
final class PlainSchedule {
    private static final int THREADS = 128;

    /** Four {@code f32} are the widest access that a thread can make. */
    private static final int VECTOR = 4;

    private PlainSchedule() {}

    static Schedule of(Fusion fusion) {
        Schedule schedule = Schedule.of(fusion, "auto");
        for (Task task : Folding.tasks(schedule.stages())) {
            Stage stage = schedule.stage(task.name());
            if (task.stage().isReduction()) {
                reduction(stage, task.stage());
            } else if (task.stage().isScan()) {
                scan(stage, task.stage());
            } else if (stage.axisCount() > 0) {
                merge(stage, 0, stage.axisCount());
                stage.split(0, VECTOR).axis(1).parallelize(ParallelType.Vectorize);
                threadPerElement(stage);
            }
        }
        return schedule;
    }

    private static void reduction(Stage stage, StageState state) {
        List<Loop> loops = state.loops();
        int kept = state.domain().own().size();
        int[] keptFirst = IntStream.range(0, loops.size())
                .boxed()
                .sorted(Comparator.comparing(position -> state.reduces(loops.get(position))))
                .mapToInt(Integer::intValue)
                .toArray();
        if (!Arrays.equals(keptFirst, IntStream.range(0, loops.size()).toArray())) {
            stage.reorder(keptFirst);
        }
        merge(stage, kept, loops.size() - kept);
        merge(stage, 0, kept);
        // Neighbouring threads should read neighbouring elements, so they go along the operand's last axis.
        boolean product = state.computation() instanceof Computation.Reduce reduce && reduce.ofProducts();
        Index length = Index.product(
                state.domain().reduced().stream().map(Axis::extent).toList());
        boolean brief = kept > 0 && length.isConstant() && length.constant() <= Bfp8.BLOCK;
        if (state.reduces(loops.getLast()) && !product && !brief) {
            stage.split(-1, THREADS).axis(-1).parallelize(ParallelType.TIDx);
            if (kept > 0) {
                stage.axis(0).parallelize(ParallelType.BIDx);
            }
        } else {
            threadPerElement(stage);
        }
    }

    private static void scan(Stage stage, StageState state) {
        int scanned = state.domain().roots().indexOf(state.scan().axis());
        int others = stage.axisCount() - 1;
        if (scanned < others) {
            stage.reorder(IntStream.concat(
                            IntStream.rangeClosed(0, others).filter(axis -> axis != scanned), IntStream.of(scanned))
                    .toArray());
        }
        merge(stage, 0, others);
        if (scanned < others) {
            threadPerElement(stage);
            return;
        }
        stage.split(-1, VECTOR)
                .axis(-1)
                .parallelize(ParallelType.Vectorize)
                .split(-2, THREADS)
                .axis(-2)
                .parallelize(ParallelType.TIDx);
        if (others > 0) {
            stage.axis(0).parallelize(ParallelType.BIDx);
        }
    }

    private static void threadPerElement(Stage stage) {
        stage.split(0, THREADS).axis(0).parallelize(ParallelType.BIDx).axis(1).parallelize(ParallelType.TIDx);
    }

    private static void merge(Stage stage, int first, int count) {
        for (int merged = 1; merged < count; merged++) {
            stage.merge(first);
        }
    }
}
