import static dev.heddle.ir.DType.F32;
import static dev.heddle.schedule.ParallelType.BIDx;
import static dev.heddle.schedule.ParallelType.BIDy;
import static dev.heddle.schedule.ParallelType.TIDx;

import dev.heddle.ir.Fusion;
import dev.heddle.ir.Tensor;
import dev.heddle.ir.TensorView;
import dev.heddle.schedule.Schedule;
import dev.heddle.schedule.Stage;
import dev.heddle.sim.Simulator;

void main() {
    var f = Fusion.builder("row_sum_neg");
    TensorView x = f.input("x", F32, "M", "N");
    TensorView s = x.sum(1).named("s");
    TensorView y = s.neg().named("y");

    Schedule grid = Schedule.of(f.build(y), "grid");
    Stage sum = grid.stage(s).split(1, 128).split(1, 4); // four blocks of 128 threads for each row
    sum.rFactor(1);
    sum.computeAt(grid.stage(y), -1);
    sum.axis(0).parallelize(BIDy).axis(-2).parallelize(BIDx).axis(-1).parallelize(TIDx);
    sum.parallelizeAllLike();

    float[] ones = new float[100 * 10_000];
    Arrays.fill(ones, 1);
    try (Simulator simulator = Simulator.fast()) { // or checked(), which finds races
        Tensor result = simulator.compile(grid).run(Tensor.of(ones, 100, 10_000)).output(y);
        IO.println(result.get(0)); // -10000.0
    }
}
