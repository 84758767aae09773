package dev.heddle.schedule.internal;

import dev.heddle.ir.DType;
import dev.heddle.ir.TensorView;
import dev.heddle.ir.internal.index.Index;
import dev.heddle.ir.internal.index.IndexPrinter;
import dev.heddle.schedule.ParallelType;
import java.util.List;
import java.util.Optional;

/**
 * One tensor of a schedule, and its loops.
 *
 * @param output the output of the fusion that this stage writes, if any
 * @param shared how many of the outermost loops it shares with other stages
 * @param named whether a statement names it, which keeps it from being folded into its consumers
 * @param placed whether a computeAt moved it
 */
public record StageState(
        String name,
        DType dtype,
        Computation computation,
        Domain domain,
        Optional<TensorView> output,
        List<Loop> loops,
        int shared,
        boolean named,
        boolean placed) {

    public StageState {
        loops = List.copyOf(loops);
    }

    public StageState withLoops(List<Loop> newLoops) {
        return new StageState(name, dtype, computation, domain, output, newLoops, shared, named, placed);
    }

    StageState sharing(int depth, boolean moved) {
        return new StageState(
                name, dtype, computation, domain, output, loops, Math.max(shared, depth), named, placed || moved);
    }

    StageState markedNamed() {
        return new StageState(name, dtype, computation, domain, output, loops, shared, true, placed);
    }

    public boolean isInput() {
        return computation instanceof Computation.Input;
    }

    public boolean isReduction() {
        return computation instanceof Computation.Reduce;
    }

    public boolean isFolded() {
        return !named && !isInput() && !isReduction() && output.isEmpty();
    }

    public boolean reduces(Loop loop) {
        return domain.reduces(loop.axis());
    }

    public Optional<Loop> boundTo(ParallelType dimension) {
        return loops.stream().filter(loop -> loop.binding() == dimension).findFirst();
    }

    /** The number of outermost loops that both stages run in. */
    public int commonDepth(StageState other) {
        int depth = 0;
        while (depth < Math.min(loops.size(), other.loops.size())
                && loops.get(depth).id() == other.loops.get(depth).id()) {
            depth++;
        }
        return depth;
    }

    public String describe(Loop loop) {
        Index extent = loop.axis().extent();
        String text = reduces(loop) ? "r" + new IndexPrinter(symbol -> symbol, "").operand(extent) : extent.toString();
        return loop.binding() == ParallelType.Serial ? text : text + " " + loop.binding();
    }

    /** The name and loop axes, as in {@code s: [M BIDx, r128 TIDx]}. */
    @Override
    public String toString() {
        return name + ": " + loops.stream().map(this::describe).toList();
    }
}
