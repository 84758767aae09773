package dev.heddle.codegen.internal.kernel;

import dev.heddle.codegen.internal.kernel.Statement.Barrier;
import dev.heddle.codegen.internal.kernel.Statement.BlockReduce;
import dev.heddle.codegen.internal.kernel.Statement.Copy;
import dev.heddle.codegen.internal.kernel.Statement.Declare;
import dev.heddle.codegen.internal.kernel.Statement.Elect;
import dev.heddle.codegen.internal.kernel.Statement.Fence;
import dev.heddle.codegen.internal.kernel.Statement.For;
import dev.heddle.codegen.internal.kernel.Statement.GridBarrier;
import dev.heddle.codegen.internal.kernel.Statement.Halving;
import dev.heddle.codegen.internal.kernel.Statement.If;
import dev.heddle.codegen.internal.kernel.Statement.Let;
import dev.heddle.codegen.internal.kernel.Statement.LetIndex;
import dev.heddle.codegen.internal.kernel.Statement.Store;
import dev.heddle.ir.internal.index.Index;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Queries and rewrites that treat all statements alike. */
public final class Statements {
    private Statements() {}

    /** Every statement at any depth, each before those inside it. */
    public static Stream<Statement> all(List<Statement> statements) {
        return statements.stream().flatMap(statement -> Stream.concat(Stream.of(statement), all(statement.body())));
    }

    /** The values in a statement itself, leaving aside its body. */
    public static Stream<Value> values(Statement statement) {
        return switch (statement) {
            case Let let -> let.value().parts();
            case Store store -> store.value().parts();
            case Declare _,
                    LetIndex _,
                    Copy _,
                    For _,
                    Halving _,
                    If _,
                    Barrier _,
                    Fence _,
                    GridBarrier _,
                    BlockReduce _,
                    Elect _ -> Stream.empty();
        };
    }

    /** The indices in a statement itself, leaving aside its body. */
    public static Stream<Index> indices(Statement statement) {
        List<Index> found = new ArrayList<>();
        Index extent = statement instanceof For loop ? loop.variable().extent() : Index.ZERO;
        withIndices(statement, index -> {
            found.add(index);
            return index;
        });
        return Stream.concat(found.stream(), Stream.of(extent));
    }

    /** Each load and store in a statement itself, as the load that would read the same element. */
    public static Stream<Value.Load> accesses(Statement statement) {
        Stream<Value> stored = statement instanceof Store store
                ? Stream.of(new Value.Load(store.buffer(), store.index()))
                : Stream.empty();
        return Stream.concat(values(statement), stored)
                .filter(Value.Load.class::isInstance)
                .map(Value.Load.class::cast);
    }

    /** The buffers that a statement itself reads. */
    public static Stream<Buffer> reads(Statement statement) {
        return switch (statement) {
            case Let _, Store _ ->
                values(statement).flatMap(value -> switch (value) {
                    case Value.Load load -> Stream.of(load.buffer());
                    case Value.ArrivesLast arrival -> Stream.of(arrival.counters());
                    case Value.Ref _,
                            Value.Constant _,
                            Value.OfIndex _,
                            Value.Apply _,
                            Value.Convert _,
                            Value.Shuffle _ -> Stream.empty();
                });
            case Copy copy -> Stream.of(copy.from());
            case BlockReduce reduce -> reduce.running().stream().map(Value.Load::buffer);
            case Elect elect -> Stream.of(elect.counters());
            case Declare _, LetIndex _, For _, Halving _, If _, Barrier _, Fence _, GridBarrier _ -> Stream.empty();
        };
    }

    /** The buffers that a statement itself writes. */
    public static Stream<Buffer> writes(Statement statement) {
        return switch (statement) {
            case Store store -> Stream.of(store.buffer());
            case Copy copy -> Stream.of(copy.to());
            case BlockReduce reduce -> reduce.running().stream().map(Value.Load::buffer);
            case Elect elect -> Stream.of(elect.flag());
            case Declare _, Let _, LetIndex _, For _, Halving _, If _, Barrier _, Fence _, GridBarrier _ ->
                Stream.empty();
        };
    }

    /** Replaces each statement, those inside it first. */
    public static List<Statement> rewrite(List<Statement> statements, Function<Statement, List<Statement>> change) {
        return statements.stream()
                .flatMap(statement -> change.apply(withBody(statement, rewrite(statement.body(), change))).stream())
                .toList();
    }

    public static Statement withBody(Statement statement, List<Statement> body) {
        return switch (statement) {
            case For loop -> new For(loop.variable(), loop.binding(), body);
            case Halving loop -> new Halving(loop.variable(), body);
            case If branch -> new If(branch.guards(), body);
            case Declare _,
                    Let _,
                    LetIndex _,
                    Store _,
                    Copy _,
                    Barrier _,
                    Fence _,
                    GridBarrier _,
                    BlockReduce _,
                    Elect _ -> statement;
        };
    }

    /** Changes each value in a statement itself, innermost first. */
    public static Statement withValues(Statement statement, UnaryOperator<Value> change) {
        return switch (statement) {
            case Let let -> new Let(let.name(), withValues(let.value(), change));
            case Store store -> new Store(store.buffer(), store.index(), withValues(store.value(), change));
            case Declare _,
                    LetIndex _,
                    Copy _,
                    For _,
                    Halving _,
                    If _,
                    Barrier _,
                    Fence _,
                    GridBarrier _,
                    BlockReduce _,
                    Elect _ -> statement;
        };
    }

    private static Value withValues(Value value, UnaryOperator<Value> change) {
        return change.apply(
                switch (value) {
                    case Value.Ref _, Value.Constant _, Value.OfIndex _, Value.Load _, Value.ArrivesLast _ -> value;
                    case Value.Apply apply ->
                        new Value.Apply(
                                apply.operator(),
                                apply.arguments().stream()
                                        .map(argument -> withValues(argument, change))
                                        .toList());
                    case Value.Convert convert ->
                        new Value.Convert(withValues(convert.value(), change), convert.target());
                    case Value.Shuffle shuffle ->
                        new Value.Shuffle(withValues(shuffle.value(), change), shuffle.mask());
                });
    }

    /** Changes each index at any depth, other than the extents of loops. */
    public static List<Statement> withIndices(List<Statement> statements, UnaryOperator<Index> change) {
        return rewrite(statements, statement -> List.of(withIndices(statement, change)));
    }

    private static Statement withIndices(Statement statement, UnaryOperator<Index> change) {
        Statement own = switch (statement) {
            case LetIndex let -> new LetIndex(let.name(), change.apply(let.value()));
            case Store store -> new Store(store.buffer(), change.apply(store.index()), store.value());
            case Copy(Buffer to, Index toIndex, Buffer from, Index fromIndex, int width) ->
                new Copy(to, change.apply(toIndex), from, change.apply(fromIndex), width);
            case If(List<Guard> guards, List<Statement> body) ->
                new If(guards.stream().map(guard -> guard.withIndices(change)).toList(), body);
            case BlockReduce reduce ->
                new BlockReduce(
                        reduce.running().stream()
                                .map(part -> new Value.Load(part.buffer(), change.apply(part.index())))
                                .toList(),
                        reduce.combiner(),
                        reduce.dimensions(),
                        reduce.group());
            case Elect(Buffer flag, Buffer counters, Index index, Index count) ->
                new Elect(flag, counters, change.apply(index), change.apply(count));
            case Declare _, Let _, For _, Halving _, Barrier _, Fence _, GridBarrier _ -> statement;
        };
        return withValues(own, value -> switch (value) {
            case Value.OfIndex(Index index) -> new Value.OfIndex(change.apply(index));
            case Value.Load(Buffer buffer, Index index) -> new Value.Load(buffer, change.apply(index));
            case Value.Shuffle(Value moved, Index mask) -> new Value.Shuffle(moved, change.apply(mask));
            case Value.ArrivesLast(Buffer counters, Index index, Index count) ->
                new Value.ArrivesLast(counters, change.apply(index), change.apply(count));
            case Value.Ref _, Value.Constant _, Value.Apply _, Value.Convert _ -> value;
        });
    }
}
