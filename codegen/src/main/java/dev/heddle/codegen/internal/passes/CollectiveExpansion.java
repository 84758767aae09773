package dev.heddle.codegen.internal.passes;

import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.codegen.internal.kernel.Guard;
import dev.heddle.codegen.internal.kernel.Kernel;
import dev.heddle.codegen.internal.kernel.Statement;
import dev.heddle.codegen.internal.kernel.Statement.Barrier;
import dev.heddle.codegen.internal.kernel.Statement.BlockReduce;
import dev.heddle.codegen.internal.kernel.Statement.Store;
import dev.heddle.codegen.internal.kernel.Statements;
import dev.heddle.codegen.internal.kernel.Value;
import dev.heddle.ir.DType;
import dev.heddle.ir.internal.Names;
import dev.heddle.ir.internal.index.Atom;
import dev.heddle.ir.internal.index.Index;
import dev.heddle.schedule.ParallelType;
import dev.heddle.schedule.internal.plan.Geometry;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Spells out block reductions and elections, so that the checked simulator runs all that the GPU will. */
final class CollectiveExpansion {
    private static final int WARP = 32;

    private final Kernel kernel;
    private final Geometry geometry;
    private final Index thread;
    private final Set<String> names;
    private final Map<DType, Buffer> workspaces = new EnumMap<>(DType.class);
    private final String step;
    private final String warp;
    private final String partnerValue;

    private CollectiveExpansion(Kernel kernel) {
        this.kernel = kernel;
        this.geometry = kernel.geometry();
        this.thread = geometry.linearIndex(ParallelType.THREADS);
        this.names = new HashSet<>(kernel.names());
        this.step = Names.claim("step", names);
        this.warp = Names.claim("warp", names);
        this.partnerValue = Names.claim("other", names);
    }

    static Kernel run(Kernel kernel) {
        CollectiveExpansion expansion = new CollectiveExpansion(kernel);
        return kernel.with(Statements.rewrite(kernel.body(), expansion::expand), expansion.names, List.of());
    }

    private List<Statement> expand(Statement statement) {
        if (statement instanceof BlockReduce reduce) {
            return canShuffle(reduce) ? byShuffles(reduce) : bySharedMemory(reduce);
        }
        return statement instanceof Statement.Elect elect ? election(elect) : List.of(statement);
    }

    private List<Statement> election(Statement.Elect elect) {
        Statement ticket = new Store(
                elect.flag(), Index.ZERO, new Value.ArrivesLast(elect.counters(), elect.index(), elect.count()));
        List<Statement> statements = new ArrayList<>();
        statements.add(new Statement.Fence());
        statements.add(new Barrier("the block's partial results are all out"));
        statements.addAll(Statement.guarded(
                Guard.first(thread, "one ticket for each block").toList(), List.of(ticket)));
        statements.add(new Barrier("all threads read " + elect.flag().name()));
        return statements;
    }

    /** Shuffles need full warps, and groups that are aligned runs of lanes. */
    private boolean canShuffle(BlockReduce reduce) {
        List<ParallelType> launched = ParallelType.THREADS.stream()
                .filter(dimension -> geometry.size(dimension) > 1)
                .toList();
        return geometry.threads() % WARP == 0
                && WARP % reduce.group() == 0
                && launched.subList(0, reduce.dimensions().size()).equals(reduce.dimensions());
    }

    private List<Statement> byShuffles(BlockReduce reduce) {
        Value own = new Value.Load(reduce.buffer(), reduce.index());
        Atom.Variable mask = halving(reduce.group());
        List<Statement> statements = new ArrayList<>();
        Statement fetch = new Statement.Let(partnerValue, new Value.Shuffle(own, Index.of(mask)));
        Statement fold = set(reduce, combine(reduce, own, new Value.Ref(partnerValue, own.type())));
        statements.add(new Statement.Halving(mask, List.of(fetch, fold)));
        Index count = geometry.count(reduce.dimensions());
        if (count.constant() > WARP) {
            Buffer results = workspace(reduce);
            Index lanes = Index.of(WARP);
            Index warps = count.div(lanes);
            Index first = thread.div(count).times(warps);
            Atom.Variable later = new Atom.Variable(warp, warps.plus(-1));
            statements.addAll(Statement.guarded(
                    Guard.first(thread.mod(lanes), "one lane speaks for its warp")
                            .toList(),
                    List.of(new Store(results, thread.div(lanes), own))));
            statements.add(new Barrier("other warps read " + results.name()));
            statements.add(set(reduce, new Value.Load(results, first)));
            Value next = new Value.Load(results, first.plus(Index.of(later)).plus(1));
            statements.addAll(
                    Statement.repeated(later, ParallelType.Serial, List.of(set(reduce, combine(reduce, own, next)))));
            statements.add(new Barrier(results.name() + " may be used again"));
        }
        return statements;
    }

    private List<Statement> bySharedMemory(BlockReduce reduce) {
        Buffer values = workspace(reduce);
        Index count = geometry.count(reduce.dimensions());
        Index lane = geometry.linearIndex(reduce.dimensions());
        List<ParallelType> apart = ParallelType.THREADS.stream()
                .filter(dimension -> !reduce.dimensions().contains(dimension))
                .toList();
        // With the reduced dimensions outermost, neighbouring threads touch neighbouring banks.
        Index first = geometry.linearIndex(apart);
        Index own = first.plus(lane.times(geometry.count(apart)));
        Atom.Variable half = halving(reduce.group());
        Index partner = own.plus(Index.of(half).times(geometry.count(apart)));
        List<Guard> pairs = new ArrayList<>();
        pairs.add(new Guard(
                Guard.Kind.BOUNDS, new Guard.Less(lane, Index.of(half)), "the lower half takes in the upper"));
        if (Long.bitCount(count.constant()) > 1) {
            pairs.add(new Guard(
                    Guard.Kind.BOUNDS,
                    new Guard.Less(lane.plus(Index.of(half)), count),
                    count + " is no power of two"));
        }
        Statement fold =
                new Store(values, own, combine(reduce, new Value.Load(values, own), new Value.Load(values, partner)));
        Barrier exchange = new Barrier("other threads read " + values.name());
        return List.of(
                new Store(values, own, new Value.Load(reduce.buffer(), reduce.index())),
                exchange,
                new Statement.Halving(half, List.of(new Statement.If(pairs, List.of(fold)), exchange)),
                set(reduce, new Value.Load(values, first)),
                new Barrier(values.name() + " may be used again"));
    }

    private Atom.Variable halving(int group) {
        return new Atom.Variable(step, Index.of(Integer.highestOneBit(group - 1) + 1L));
    }

    /** All of a kernel's reductions of one type take turns with one workspace. */
    private Buffer workspace(BlockReduce reduce) {
        return workspaces.computeIfAbsent(reduce.buffer().type(), type -> {
            boolean perThread = Statements.all(kernel.body())
                    .anyMatch(other ->
                            other instanceof BlockReduce next && next.buffer().type() == type && !canShuffle(next));
            return Buffer.of(
                    Names.claim("exchange", names),
                    type,
                    Buffer.Kind.SHARED,
                    perThread ? geometry.threads() : geometry.threads() / WARP,
                    "where the threads of a block reduction meet");
        });
    }

    private static Statement set(BlockReduce reduce, Value value) {
        return new Store(reduce.buffer(), reduce.index(), value);
    }

    private static Value combine(BlockReduce reduce, Value a, Value b) {
        return new Value.Apply(reduce.reduction().combiner(), a, b);
    }
}
