package dev.heddle.schedule;

import static dev.heddle.schedule.ParallelType.BIDx;
import static dev.heddle.schedule.ParallelType.TIDx;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.ir.DType;
import dev.heddle.ir.Fusion;
import dev.heddle.ir.HeddleException;
import dev.heddle.ir.Reduction;
import dev.heddle.ir.TensorView;
import org.junit.jupiter.api.Test;

class ScheduleTest {
    private final Schedule schedule = Schedule.of(softmax());
    private final Stage e = schedule.stage("e");
    private final Stage total = schedule.stage("total");
    private final Stage y = schedule.stage("y");

    private static Fusion softmax() {
        Fusion.Builder builder = Fusion.builder("softmax");
        TensorView e = builder.input("x", DType.F32, "M", "N").exp().named("e");
        TensorView scale = builder.input("w", DType.F32, "N").neg().named("scale");
        return builder.build(e.div(e.reduce(Reduction.SUM, true, 1).named("total"))
                .mul(scale)
                .named("y"));
    }

    private void assertRefused(Runnable step, String message) {
        String before = schedule + schedule.loopNests();
        assertThatThrownBy(step::run).isInstanceOf(HeddleException.class).hasMessageEndingWith(message);
        assertThat(schedule + schedule.loopNests()).isEqualTo(before);
    }

    @Test
    void transformsReshapeTheLoopAxes() {
        assertThat(y.split(-1, 4)).hasToString("y: [M, (N + 3) / 4, 4]");
        assertThat(y.split(0, 2, false)).hasToString("y: [2, (M + 1) / 2, (N + 3) / 4, 4]");
        assertThat(y.merge(3, 0)).hasToString("y: [8, (M + 1) / 2, (N + 3) / 4]");
        assertThat(y.reorder(1, 2, 0)).hasToString("y: [(M + 1) / 2, (N + 3) / 4, 8]");
    }

    @Test
    void rFactorMovesTheListedAxes() {
        assertThat(total.split(1, 128).rFactor(1)).hasToString("total_partial: [M, r((N + 127) / 128), 128]");
        assertThat(total).hasToString("total: [M, r128]");
    }

    @Test
    void computeAtReplaysTheConsumersLoopsOnAllBetween() {
        e.split(0, 3);
        y.split(0, 8);
        e.computeAt(y, 2);
        total.axis(0).parallelize(BIDx);

        assertThat(schedule.loopNests()).isEqualTo("""
                for (M + 7) / 8 BIDx
                  for 8
                    for N
                      e = f(x)
                    for rN
                      total = sum(e)
                    for N
                      y = f(e, total, w)
                """);
    }

    @Test
    void aProducerBorrowsAnAxisThatItLacks() {
        y.merge(0).split(0, 16);

        assertThat(schedule.stage("scale").computeAt(y, 1)).hasToString("scale: [(M * N + 15) / 16, 16]");
    }

    @Test
    void bestEffortStopsAtTheReduction() {
        Schedule shallow = schedule.fork();
        shallow.stage("e").computeAt(shallow.stage("y"), 1);
        e.computeAt(y, -1, true);

        assertThat(schedule.loopNests()).isEqualTo(shallow.loopNests());
    }

    @Test
    void parallelizeAllLikeBindsAxesThatWereMadeTheSameWay() {
        e.split(1, 32).axis(0).parallelize(BIDx).axis(2).parallelize(TIDx);
        total.split(1, 32);
        y.split(1, 64);
        e.parallelizeAllLike();

        assertThat(total).hasToString("total: [M BIDx, r((N + 31) / 32), r32 TIDx]");
        assertThat(y).hasToString("y: [M BIDx, (N + 63) / 64, 64]");
    }

    @Test
    void cachesTakeOverReadersOrComputation() {
        total.split(1, 4).axis(0).parallelize(BIDx);

        assertThat(total.cacheBefore()).hasToString("total_before: [M BIDx, r((N + 3) / 4), r4]");
        assertThat(total).hasToString("total: [M BIDx]");
        assertThat(e.split(0, 2).cacheAfter()).hasToString("e_after: [M, N]");
        assertThat(schedule.loopNests()).contains("total_before = sum(e_after)", "y = f(e_after, total, w)");
    }

    @Test
    void propagateSkipsAxesThatAreLackedAndMergesThatMixKinds() {
        y.split(1, 4).merge(0).reorder(1, 0).propagate();

        assertThat(e).hasToString("e: [4, ((N + 3) / 4) * M]");
        assertThat(total).hasToString("total: [r4, M, r((N + 3) / 4)]");
        assertThat(schedule.stage("scale")).hasToString("scale: [4, (N + 3) / 4]");
    }

    @Test
    void inlineMostGoesAsDeepAsComputeAtCouldAndNamesNothing() {
        Schedule placed = schedule.fork();
        placed.stage("e").computeAt(placed.stage("y"), 1);
        e.storeIn(Memory.REGISTERS);

        assertThat(schedule.inlineMost().loopNests()).isEqualTo(placed.loopNests());
    }

    @Test
    void aSiblingKeepsAnAxisThatItsProducerOnlyBorrows() {
        Fusion.Builder builder = Fusion.builder("f");
        TensorView x = builder.input("x", DType.F32, "M", "N");
        TensorView row = builder.input("v", DType.F32, "N").neg().named("row");
        Schedule both =
                Schedule.of(builder.build(x.add(row).named("a"), x.mul(row).named("b")));
        both.stage("row").computeAt(both.stage("a").split(0, 2), -1);

        assertThat(both.stage("b")).hasToString("b: [(M + 1) / 2, 2, N]");
    }

    @Test
    void loopsAreSharedThroughAReshapeThatMergesOrCutsAxes() {
        Fusion.Builder builder = Fusion.builder("f");
        TensorView wave = builder.input("x", DType.F32, "M", "8").cos().named("wave");
        Schedule rows = Schedule.of(builder.build(wave.reshape("-1", "2").named("y")));

        assertThat(rows.stage("wave").computeAt(rows.stage("y"), 1)).hasToString("wave: [M * 4, 2]");
    }

    @Test
    void storageAndCachesThatCannotBeAreRefused() {
        assertRefused(() -> y.storeIn(Memory.SHARED), "use y.cacheBefore().storeIn(shared)");
        e.computeAt(y, 1);
        assertRefused(e::cacheAfter, "before the computeAt, call e.cacheAfter()");
    }

    @Test
    void parametersReplayAndForksAreIndependent() {
        y.split(1, schedule.parameter("tile", 4).times(IntExpr.of(2)));
        schedule.fork().stage("y").merge(0);

        assertThat(schedule.with("tile", 16).stage("y")).hasToString("y: [M, (N + 31) / 32, 32]");
        assertThat(schedule).hasToString("schedule main(tile = 4) {\n  y.split(1, tile * 2)\n}\n");
    }

    @Test
    void transformsThatMakeNoSenseAreRefused() {
        assertRefused(
                () -> y.split(2, 4),
                "error[axis]: axis 2 is out of range for `y: [M, N]`, which has axes 0 to 1 (or -2 to -1); try y.split(1, 4)");
        assertRefused(() -> y.split(0, 0), "a factor is 1 or more, as in y.split(0, 128)");
        assertRefused(
                () -> y.merge(0, 0),
                "error[axis]: axis 0 of `y: [M, N]` cannot merge with itself; two of one kind can, as in y.merge(0, 1)");
        assertRefused(() -> total.merge(0), "but one can be cut, as in total.split(1, 128)");
        assertRefused(() -> y.reorder(0), "list each axis once, as in [0, 1]; try y.reorder([1, 0])");
        assertRefused(
                () -> y.reorder(0, 0),
                "error[axis]: axis 0 of `y: [M, N]` is repeated in [0, 0]; list each axis once; try y.reorder([1, 0])");
        assertRefused(() -> schedule.stage("x").split(0, 2), "schedule the copy from x.cacheAfter()");
        y.split(0, Long.MAX_VALUE);
        assertRefused(() -> y.split(0, 4), "makes an extent that does not fit 64 bits; use smaller factors");
    }

    @Test
    void factoringNeedsSomeReductionAxesButNotAll() {
        assertRefused(
                () -> y.rFactor(0),
                "has no reduction axis to factor; to move its work to a new tensor, use y.cacheBefore()");
        assertRefused(() -> total.rFactor(0), "so it cannot be factored; try total.split(1, 128).rFactor([1])");
        assertRefused(() -> total.rFactor(1), "but was given [1]; try total.split(1, 128).rFactor([1])");
        total.split(1, 4);
        assertRefused(
                () -> total.rFactor("e", 1),
                "error[name]: `e` is already defined; a name is assigned once, so choose another");
        total.computeAt(y, 1);
        assertRefused(() -> total.rFactor(1), "is already placed; before the computeAt, call total.rFactor([1])");
    }

    @Test
    void placementsThatWouldChangeTheResultAreRefused() {
        assertRefused(
                () -> e.computeAt(y, 2),
                "axis 1 of `y: [M, N]` runs over an axis that `total` reduces; the deepest that works is e.computeAt(y, 1)");
        assertRefused(
                () -> e.computeAt(total, 2),
                "before that reduction ends; the deepest that works is e.computeAt(total, 1)");
        assertRefused(() -> y.computeAt(e, 1), "`e` does not consume `y`; try e.computeAt(y, -1, bestEffort=true)");
        assertRefused(
                () -> e.computeAt(y, 3),
                "which has positions 0 to 2 (or -3 to -1); try e.computeAt(y, -1, bestEffort=true)");
    }

    @Test
    void aSharedLoopHasOneShapeAndOneBinding() {
        e.computeAt(y, 1);
        y.axis(0).parallelize(BIDx);

        assertRefused(
                () -> e.split(0, 2), "is a loop shared through computeAt; before the computeAt, call e.split(0, 2)");
        assertRefused(() -> y.reorder(1, 0), "before the computeAt, call y.reorder([1, 0])");
        assertRefused(
                () -> e.axis(0).parallelize(TIDx),
                "cannot be both BIDx and TIDx; first call e.axis(0).parallelize(Serial)");
        assertRefused(
                () -> y.axis(1).parallelize(BIDx),
                "use another dimension, or first call y.axis(0).parallelize(Serial)");
        assertRefused(
                () -> y.axis(1).parallelize(ParallelType.Unroll), "try y.split(1, 4).axis(2).parallelize(Unroll)");
    }
}
