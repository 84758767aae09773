package dev.heddle.schedule.internal;

import dev.heddle.ir.DType;
import dev.heddle.ir.Extent;
import dev.heddle.ir.Fusion;
import dev.heddle.ir.Literal;
import dev.heddle.ir.Operand;
import dev.heddle.ir.Pointwise;
import dev.heddle.ir.Reduction;
import dev.heddle.ir.TensorView;
import dev.heddle.ir.internal.Names;
import dev.heddle.ir.internal.Operation;
import dev.heddle.ir.internal.index.Index;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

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
                List<Axis> roots = initial.roots(output.shape());
                Computation copy = copy(initial.read(output, roots::get));
                initial.add(Names.claim(output.name() + "_out", taken), output, copy, Domain.of(roots));
            }
        }
        return initial.stages;
    }

    private void add(TensorView tensor) {
        List<Axis> roots = roots(loopExtents(tensor));
        List<Axis> reduced = reducedAxes(tensor).stream().map(roots::get).toList();
        List<Axis> own = roots.stream().filter(axis -> !reduced.contains(axis)).toList();
        add(tensor.name(), tensor, computation(tensor, roots), new Domain(roots, own, reduced));
    }

    private void add(String name, TensorView tensor, Computation computation, Domain domain) {
        boolean isInput = computation instanceof Computation.Input;
        stages.put(new StageState(
                name,
                List.of(tensor.dtype()),
                computation,
                domain,
                Optional.of(tensor).filter(view -> !isInput && fusion.outputs().contains(view)),
                isInput
                        ? List.of()
                        : domain.roots().stream().map(stages::newLoop).toList(),
                Marks.NONE));
    }

    private static List<Extent> loopExtents(TensorView tensor) {
        return switch (tensor.operation()) {
            case Operation.Reduce reduce -> reduce.operand().shape();
            case Operation.Search search -> search.operand().shape();
            case Operation.Matmul matmul ->
                Stream.concat(
                                tensor.shape().stream(),
                                Stream.of(matmul.a().shape().getLast()))
                        .toList();
            case Operation.Input _, Operation.Apply _, Operation.Cast _, Operation.View _, Operation.Reshape _ ->
                tensor.shape();
        };
    }

    private static List<Integer> reducedAxes(TensorView tensor) {
        return switch (tensor.operation()) {
            case Operation.Reduce reduce -> reduce.axes();
            case Operation.Search search -> List.of(search.axis());
            case Operation.Matmul _ -> List.of(tensor.rank());
            case Operation.Input _, Operation.Apply _, Operation.Cast _, Operation.View _, Operation.Reshape _ ->
                List.of();
        };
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
            case Operation.Reduce reduce -> {
                Source.Read operand = read(reduce.operand(), roots::get);
                Combiner combiner =
                        new Combiner.Plain(reduce.reduction(), tensor.dtype().computeType());
                yield reduce.axes().isEmpty()
                        ? copy(operand)
                        : new Computation.Reduce(combiner, List.of(operand), false, false);
            }
            case Operation.Search search ->
                new Computation.Reduce(
                        new Combiner.Search(
                                search.largest(), search.operand().dtype().computeType()),
                        List.of(read(search.operand(), roots::get), new Source.Coordinate(roots.get(search.axis()))),
                        false,
                        false);
            case Operation.Matmul matmul -> matmul(matmul, roots);
            case Operation.View view ->
                copy(read(view.operand(), axis -> roots.get(view.resultAxes().get(axis))));
            case Operation.Reshape(TensorView operand) ->
                copy(read(
                        operand,
                        Reshapes.at(
                                operand.shape().stream().map(fusion::canonical).toList(), roots)::get));
        };
    }

    /** The roots are {@code [batch..., M, N, K]}. */
    private Computation matmul(Operation.Matmul matmul, List<Axis> roots) {
        int batches = roots.size() - 3;
        Axis row = roots.get(batches);
        Axis column = roots.get(batches + 1);
        Axis depth = roots.getLast();
        List<Axis> ofA = new ArrayList<>(roots.subList(0, batches));
        List<Axis> ofB = new ArrayList<>(ofA);
        ofA.addAll(List.of(row, depth));
        ofB.addAll(matmul.transposeB() ? List.of(column, depth) : List.of(depth, column));
        DType type = matmul.a().dtype();
        return new Computation.Reduce(
                new Combiner.Plain(Reduction.SUM, type.computeType()),
                List.of(source(matmul.a(), type, ofA), source(matmul.b(), type, ofB)),
                true,
                false);
    }

    /** A tensor operand lines up with the last of {@code axes}. */
    private Source source(Operand operand, DType type, List<Axis> axes) {
        return switch (operand) {
            case TensorView view -> read(view, axis -> axes.get(axes.size() - view.rank() + axis));
            case Literal literal -> new Source.Constant(type, literal.bitsAs(type));
            case Extent extent -> new Source.Size(type, fusion.canonical(extent));
        };
    }

    /** A read, given the reader's axis that lines up with each axis of the producer's shape. */
    private Source.Read read(TensorView producer, IntFunction<Axis> readerAxis) {
        // The extents of 1 that keepdim leaves are no axes of the stage.
        boolean keepsDims = loopExtents(producer).size() == producer.rank();
        List<Axis> at = new ArrayList<>();
        for (int axis = 0; axis < producer.rank(); axis++) {
            if (!(keepsDims && reducedAxes(producer).contains(axis))) {
                Axis reader = readerAxis.apply(axis);
                boolean broadcast = fusion.canonical(producer.shape().get(axis)).equals(Index.ONE)
                        && !reader.extent().equals(Index.ONE);
                at.add(broadcast ? Axis.First.UNIT : reader);
            }
        }
        return new Source.Read(producer.name(), List.copyOf(at), 0);
    }

    private List<Axis> roots(List<Extent> extents) {
        return Axis.roots(extents.stream().map(fusion::canonical).toList());
    }

    private static Computation copy(Source.Read read) {
        return new Computation.Apply(Pointwise.COPY, List.of(read));
    }
}
