package dev.heddle.codegen.internal.passes;

import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.codegen.internal.kernel.Combining;
import dev.heddle.codegen.internal.kernel.Guard;
import dev.heddle.codegen.internal.kernel.Kernel;
import dev.heddle.codegen.internal.kernel.Statement;
import dev.heddle.codegen.internal.kernel.Statement.Barrier;
import dev.heddle.codegen.internal.kernel.Statement.BlockReduce;
import dev.heddle.codegen.internal.kernel.Statements;
import dev.heddle.codegen.internal.kernel.Value;
import dev.heddle.ir.DType;
import dev.heddle.ir.internal.Names;
import dev.heddle.ir.internal.index.Atom;
import dev.heddle.ir.internal.index.Index;
import dev.heddle.schedule.ParallelType;
import dev.heddle.schedule.internal.plan.Geometry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Spells out block reductions and elections, so that the checked simulator runs all that the GPU will. */
final class CollectiveExpansion {
    private static final int WARP = 32;

    private record Workspace(int part, DType type) {}

    private final Kernel kernel;
    private final Geometry geometry;
    private final Index thread;
    private final Set<String> names;
    private final Map<Workspace, Buffer> workspaces = new HashMap<>();
    private final String step;
    private final String warp;

    private CollectiveExpansion(Kernel kernel) {
        this.kernel = kernel;
        this.geometry = kernel.geometry();
        this.thread = geometry.linearIndex(ParallelType.THREADS);
        this.names = new HashSet<>(kernel.names());
        this.step = name("step");
        this.warp = name("warp");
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

    /** Each thread that wrote a partial result must fence, and be waited for, before the ticket is taken. */
    private List<Statement> election(Statement.Elect elect) {
        Statement ticket = new Statement.Store(
                elect.flag(), Index.ZERO, new Value.ArrivesLast(elect.counters(), elect.index(), elect.count()));
        List<Guard> first = Guard.first(thread, "one ticket for each block").toList();
        List<Statement> statements = new ArrayList<>();
        if (onlyFirstThreadPublishes(kernel.body(), List.of())) {
            statements.addAll(Statement.guarded(first, List.of(new Statement.Fence(), ticket)));
        } else {
            statements.add(new Statement.Fence());
            statements.add(new Barrier("the block's partial results are all out"));
            statements.addAll(Statement.guarded(first, List.of(ticket)));
        }
        statements.add(new Barrier("all threads read " + elect.flag().name()));
        return statements;
    }

    private boolean onlyFirstThreadPublishes(List<Statement> statements, List<Guard.Condition> holding) {
        return statements.stream().allMatch(statement -> {
            if (Statements.writes(statement).anyMatch(buffer -> buffer.kind() == Buffer.Kind.EXCHANGE)) {
                return geometry.launchedThreads().stream()
                        .allMatch(dimension -> holding.contains(new Guard.Less(geometry.index(dimension), Index.ONE)));
            }
            Stream<Guard.Condition> more = statement instanceof Statement.If branch
                    ? branch.guards().stream().map(Guard::condition)
                    : Stream.empty();
            return onlyFirstThreadPublishes(
                    statement.body(), Stream.concat(holding.stream(), more).toList());
        });
    }

    /** Shuffles need full warps, and groups that are aligned runs of lanes. */
    private boolean canShuffle(BlockReduce reduce) {
        return geometry.threads() % WARP == 0
                && WARP % reduce.group() == 0
                && geometry.launchedThreads()
                        .subList(0, reduce.dimensions().size())
                        .equals(reduce.dimensions());
    }

    private List<Statement> byShuffles(BlockReduce reduce) {
        Atom.Variable mask = halving(reduce.group());
        List<Statement> fold = new ArrayList<>();
        List<Value> partner = new ArrayList<>();
        for (Value.Load own : reduce.running()) {
            Value.Ref other = new Value.Ref(name("other"), own.type());
            fold.add(new Statement.Let(other.name(), new Value.Shuffle(own, Index.of(mask))));
            partner.add(other);
        }
        fold.addAll(combine(reduce.running(), reduce, partner));
        List<Statement> statements = new ArrayList<>(List.of(new Statement.Halving(mask, fold)));
        if (geometry.count(reduce.dimensions()).constant() > WARP) {
            statements.addAll(acrossWarps(reduce));
        }
        return statements;
    }

    private List<Statement> acrossWarps(BlockReduce reduce) {
        Index count = geometry.count(reduce.dimensions());
        Index lanes = Index.of(WARP);
        Index first = thread.div(count).times(count.div(lanes));
        Atom.Variable later = new Atom.Variable(warp, count.div(lanes).plus(-1));
        List<Statement> statements = new ArrayList<>(Statement.guarded(
                Guard.first(thread.mod(lanes), "one lane speaks for its warp").toList(),
                Statement.stores(workspace(reduce, thread.div(lanes)), reduce.running())));
        statements.add(new Barrier("other warps read " + workspaceName(reduce)));
        statements.addAll(Statement.stores(reduce.running(), workspace(reduce, first)));
        statements.addAll(Statement.repeated(
                later,
                ParallelType.Serial,
                combine(
                        reduce.running(),
                        reduce,
                        workspace(reduce, first.plus(Index.of(later)).plus(1)))));
        statements.add(new Barrier(workspaceName(reduce) + " is used again"));
        return statements;
    }

    private List<Statement> bySharedMemory(BlockReduce reduce) {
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
        pairs.add(
                new Guard(Guard.Kind.TERM, new Guard.Less(lane, Index.of(half)), "the lower half takes in the upper"));
        if (Long.bitCount(count.constant()) > 1) {
            pairs.add(new Guard(
                    Guard.Kind.TERM, new Guard.Less(lane.plus(Index.of(half)), count), count + " is no power of two"));
        }
        Statement fold = new Statement.If(pairs, combine(workspace(reduce, own), reduce, workspace(reduce, partner)));
        String exchange = "other threads read " + workspaceName(reduce);
        List<Statement> statements = new ArrayList<>(Statement.stores(workspace(reduce, own), reduce.running()));
        statements.add(new Barrier(exchange));
        statements.add(new Statement.Halving(half, List.of(fold, new Barrier(exchange))));
        statements.addAll(Statement.stores(reduce.running(), workspace(reduce, first)));
        statements.add(new Barrier(workspaceName(reduce) + " is used again"));
        return statements;
    }

    private Atom.Variable halving(int group) {
        return new Atom.Variable(step, Index.of(Integer.highestOneBit(group - 1) + 1L));
    }

    /** One place in the workspaces, which all of a kernel's reductions take turns with. */
    private List<Value.Load> workspace(BlockReduce reduce, Index index) {
        return needs(reduce).stream()
                .map(need -> new Value.Load(workspaces.computeIfAbsent(need, this::allocate), index))
                .toList();
    }

    private String workspaceName(BlockReduce reduce) {
        return workspace(reduce, Index.ZERO).getFirst().buffer().name();
    }

    private static List<Workspace> needs(BlockReduce reduce) {
        List<DType> types = reduce.combiner().types();
        return IntStream.range(0, types.size())
                .mapToObj(part -> new Workspace(part, types.get(part)))
                .toList();
    }

    private Buffer allocate(Workspace need) {
        boolean perThread = Statements.all(kernel.body())
                .anyMatch(statement ->
                        statement instanceof BlockReduce reduce && needs(reduce).contains(need) && !canShuffle(reduce));
        return Buffer.of(
                name("exchange"),
                need.type(),
                Buffer.Kind.SHARED,
                perThread ? geometry.threads() : geometry.threads() / WARP,
                "where the threads of a block reduction meet");
    }

    private List<Statement> combine(List<Value.Load> running, BlockReduce reduce, List<? extends Value> incoming) {
        return Combining.into(running, reduce.combiner(), incoming, this::name);
    }

    private String name(String wanted) {
        return Names.claim(wanted, names);
    }
}
