package dev.heddle.schedule.internal;

import dev.heddle.ir.DType;
import dev.heddle.ir.TensorView;
import dev.heddle.ir.internal.index.Index;
import dev.heddle.ir.internal.index.IndexPrinter;
import dev.heddle.schedule.ParallelType;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * One tensor of a schedule, and its loops.
 *
 * @param types the type of each value in an element. Only the partial results of some reductions have several
 * @param output the output of the fusion that this stage writes, if any
 */
public record StageState(
        String name,
        List<DType> types,
        Computation computation,
        Domain domain,
        Optional<TensorView> output,
        List<Loop> loops,
        Marks marks) {

    public StageState {
        loops = List.copyOf(loops);
    }

    public StageState withLoops(List<Loop> newLoops) {
        return new StageState(name, types, computation, domain, output, newLoops, marks);
    }

    StageState computing(Computation newComputation) {
        return new StageState(name, types, newComputation, domain, output, loops, marks);
    }

    StageState marked(UnaryOperator<Marks> change) {
        return new StageState(name, types, computation, domain, output, loops, change.apply(marks));
    }

    /** The type of a stage that has one value in an element. */
    public DType dtype() {
        return types.getFirst();
    }

    public int shared() {
        return marks.shared();
    }

    /** The combiner of a stage that is a reduction. */
    public Combiner combiner() {
        return ((Computation.Reduce) computation).combiner();
    }

    public boolean isInput() {
        return computation instanceof Computation.Input;
    }

    public boolean isReduction() {
        return computation instanceof Computation.Reduce;
    }

    public boolean isFolded() {
        return !marks.named() && !isInput() && !isReduction() && output.isEmpty();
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
