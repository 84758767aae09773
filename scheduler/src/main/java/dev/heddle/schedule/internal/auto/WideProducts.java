package dev.heddle.schedule.internal.auto;

import dev.heddle.schedule.ParallelType;
import dev.heddle.schedule.Target;
import dev.heddle.schedule.internal.Axis;
import dev.heddle.schedule.internal.StageState;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Matmul on the JVM. A block is one long row of lanes along N, and each lane adds up a few rows of results, which together stay in
 * the first cache. Each step along K is then a vector loop for each row, over one row of the second operand. Where that row is
 * scattered or has to be converted, it is repacked, or else fetched once for all the rows.
 */
final class WideProducts {
    private static final int LANES = 256;
    private static final int ROWS = 16;

    private final KernelDraft kernel;
    private final int lanes;
    private final int rows;

    private WideProducts(KernelDraft kernel) {
        this.kernel = kernel;
        List<Axis> axes = kernel.first().axes();
        int m = Workload.powerOfTwoAbove(kernel.workload().size(axes.get(axes.size() - 2)));
        int n = Workload.powerOfTwoAbove(kernel.workload().size(axes.getLast()));
        this.lanes = kernel.pick("lanes", LANES, Math.min(n, Target.WARP), Math.min(n, 1024));
        this.rows = kernel.pick("rows", ROWS, 2, Math.min(m, 64));
    }

    static void schedule(KernelDraft kernel) {
        WideProducts tiling = new WideProducts(kernel);
        int sharedLoops = tiling.tile(kernel.first(), true);
        tiling.fetchSecondOperand(sharedLoops);
        kernel.members().stream().skip(1).forEach(member -> tiling.tile(member, false));
    }

    /** Gives the number of loops down to the summed one. Blocks that follow each other read the same part of the second operand. */
    private int tile(Member member, boolean sums) {
        Loops loops = kernel.loops(member);
        List<Axis> axes = member.axes();
        Axis.Split ofRows = loops.split(axes.get(axes.size() - 2), rows, true);
        Axis.Split ofColumns = loops.split(axes.getLast(), lanes, true);
        List<Axis> order = new ArrayList<>(loops.onGrid(
                Stream.concat(axes.stream().limit(axes.size() - 2L), Stream.of(ofColumns.outer(), ofRows.outer()))
                        .toList()));
        int sharedLoops = order.size() + 1;
        if (sums) {
            order.add(Products.summed(kernel));
        }
        order.addAll(List.of(ofRows.inner(), loops.bound(ofColumns.inner(), ParallelType.TIDx)));
        loops.finish(order);
        return sharedLoops;
    }

    private void fetchSecondOperand(int sharedLoops) {
        Workload workload = kernel.workload();
        List<Axis> axes = kernel.first().axes();
        StageState product = kernel.state(kernel.first());
        Cone cone = Cone.of(workload, List.of(product.computation().reads().get(1)));
        boolean plain = cone.operands().keySet().stream()
                .map(workload::producer)
                .allMatch(stage -> stage.dtype() == product.dtype().computeType()
                        && (stage.isView() || !workload.isFolded(stage)));
        boolean contiguous = Products.runsAlong(kernel, 1, axes.getLast());
        boolean reused = workload.size(axes.get(axes.size() - 2)) >= 2L * rows;
        boolean packed = Products.repack(kernel, !contiguous && reused, !contiguous);
        if (!plain || !(contiguous || packed)) {
            OperandTile row = OperandTile.of(kernel, 1, sharedLoops);
            Loops loops = new Loops(workload, row.stage());
            loops.finish(List.of(loops.bound(
                    row.loopAlong(new Axis.Split(axes.getLast(), lanes, true).inner()), ParallelType.TIDx)));
        }
    }
}
