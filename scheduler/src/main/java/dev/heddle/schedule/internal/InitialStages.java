package dev.heddle.schedule.internal;

import dev.heddle.ir.DType;
import dev.heddle.ir.Extent;
import dev.heddle.ir.Fusion;
import dev.heddle.ir.Literal;
import dev.heddle.ir.Operand;
import dev.heddle.ir.Pointwise;
import dev.heddle.ir.TensorView;
import dev.heddle.ir.internal.Names;
import dev.heddle.ir.internal.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Gives each tensor of a fusion a stage with a serial loop nest of its own. */
public final class InitialStages {
    private final Fusion fusion;
    private final Stages stages = new Stages();

    private InitialStages(Fusion fusion) {
        this.fusion = fusion;
    }

    public static Stages of(Fusion fusion) {
        InitialStages initial = new InitialStages(fusion);
        fusion.tensors().forEach(initial::add);
        Set<String> taken = initial.stages.names();
        taken.addAll(fusion.symbols());
        for (TensorView output : fusion.outputs()) {
            if (output.operation() instanceof Operation.Input) {
                initial.addCopyOf(output, Names.claim(output.name() + "_out", taken));
            }
        }
        return initial.stages;
    }

    private void add(TensorView tensor) {
        List<Axis> roots = rootsOf(tensor.operation() instanceof Operation.Reduce reduce ? reduce.operand() : tensor);
        List<Axis> reduced = tensor.operation() instanceof Operation.Reduce reduce
                ? reduce.axes().stream().map(roots::get).toList()
                : List.of();
        List<Axis> own = roots.stream().filter(axis -> !reduced.contains(axis)).toList();
        Computation computation = computation(tensor, roots);
        boolean isInput = computation instanceof Computation.Input;
        stages.put(new StageState(
                tensor.name(),
                tensor.dtype(),
                computation,
                new Domain(roots, own, reduced),
                Optional.of(tensor).filter(view -> !isInput && fusion.outputs().contains(view)),
                isInput ? List.of() : roots.stream().map(stages::newLoop).toList(),
                0,
                false,
                false));
    }

    private void addCopyOf(TensorView input, String name) {
        List<Axis> roots = rootsOf(input);
        stages.put(new StageState(
                name,
                input.dtype(),
                copy(read(input, roots::get)),
                new Domain(roots, roots, List.of()),
                Optional.of(input),
                roots.stream().map(stages::newLoop).toList(),
                0,
                false,
                false));
    }

    private Computation computation(TensorView tensor, List<Axis> roots) {
        return switch (tensor.operation()) {
            case Operation.Input _ -> new Computation.Input(tensor);
            case Operation.Apply apply ->
                new Computation.Apply(
                        apply.operator(),
                        IntStream.range(0, apply.operands().size())
                                .mapToObj(i -> source(apply.operands().get(i), apply.typeOf(i), roots))
                                .toList());
            case Operation.Cast cast -> new Computation.Cast(source(cast.operand(), cast.from(), roots));
            case Operation.Reduce reduce ->
                reduce.axes().isEmpty()
                        ? copy(read(reduce.operand(), roots::get))
                        : new Computation.Reduce(reduce.reduction(), read(reduce.operand(), roots::get), false);
            case Operation.View view ->
                copy(read(view.operand(), axis -> roots.get(view.resultAxes().get(axis))));
        };
    }

    private Source source(Operand operand, DType type, List<Axis> roots) {
        return switch (operand) {
            case TensorView view -> read(view, axis -> roots.get(roots.size() - view.rank() + axis));
            case Literal literal -> new Source.Constant(type, literal.bitsAs(type));
            case Extent extent -> new Source.Size(type, fusion.canonical(extent));
        };
    }

    /** @param readerAxis the reader's axis that lines up with each axis of the producer's shape */
    private Source.Read read(TensorView producer, IntFunction<Axis> readerAxis) {
        List<Axis> at = new ArrayList<>();
        for (int axis = 0; axis < producer.rank(); axis++) {
            // The extents of 1 that keepdim leaves are no axes of the stage.
            if (!(producer.operation() instanceof Operation.Reduce reduce
                    && reduce.keepdim()
                    && reduce.axes().contains(axis))) {
                Axis reader = readerAxis.apply(axis);
                at.add(reader.extent().equals(fusion.canonical(producer.shape().get(axis))) ? reader : Axis.First.UNIT);
            }
        }
        return new Source.Read(producer.name(), List.copyOf(at));
    }

    private List<Axis> rootsOf(TensorView tensor) {
        return IntStream.range(0, tensor.rank())
                .<Axis>mapToObj(axis ->
                        new Axis.Root(axis, fusion.canonical(tensor.shape().get(axis))))
                .toList();
    }

    private static Computation copy(Source.Read read) {
        return new Computation.Apply(Pointwise.COPY, List.of(read));
    }
}
