package dev.heddle.codegen.internal.lower;

import dev.heddle.codegen.internal.kernel.Combining;
import dev.heddle.codegen.internal.kernel.Statement;
import dev.heddle.codegen.internal.kernel.Value;
import dev.heddle.ir.Pointwise;
import dev.heddle.schedule.ParallelType;
import dev.heddle.schedule.internal.Alignment;
import dev.heddle.schedule.internal.Combiner;
import dev.heddle.schedule.internal.Computation;
import dev.heddle.schedule.internal.Loop;
import dev.heddle.schedule.internal.Source;
import dev.heddle.schedule.internal.StageState;
import dev.heddle.schedule.internal.plan.Edge;
import dev.heddle.schedule.internal.plan.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The statements of one job: each trip, and for a reduction what comes before and after its loops. */
final class JobBuilder {
    private static final int WARP = 32;

    final Job job;
    private final KernelBuilder kernel;
    private final StageState stage;
    private final Predicates predicates;
    private final Optional<LocalValues> home;
    private final Optional<LocalValues> accumulator;

    JobBuilder(KernelBuilder kernel, Job job, Predicates predicates) {
        this.kernel = kernel;
        this.job = job;
        this.stage = job.stage();
        this.predicates = predicates;
        this.home = job.home()
                .map(place -> new LocalValues(
                        job.published() ? name("_local") : job.name(), stage.types(), job, place, kernel));
        // A result that stays in registers, and needs no rounding, can add up where it will be read.
        this.accumulator = job.accumulator()
                .map(place -> home.filter(local -> local.isInRegisters()
                                && stage.types().equals(stage.combiner().types()))
                        .orElseGet(() ->
                                new LocalValues(name("_acc"), stage.combiner().types(), job, place, kernel)));
    }

    private String name(String suffix) {
        return kernel.globals.claim(job.name() + suffix);
    }

    /** How another job of this kernel reads an element from its home. */
    Value load(StageState reader, Source.Read read, Coordinates at) {
        Alignment alignment = Edge.of(stage, reader, read).alignment();
        return home.orElseThrow().at(axis -> at.along(alignment.inReader(axis))).get(read.part());
    }

    /** What comes just before the job's loop at this depth. */
    List<Statement> before(int depth) {
        List<Statement> statements = Stream.concat(home.stream(), accumulator.stream())
                .distinct()
                .flatMap(local -> local.declarationsAt(depth))
                .collect(Collectors.toCollection(ArrayList::new));
        if (accumulatesFrom(depth)) {
            Combiner combiner = stage.combiner();
            List<Value.Constant> identity = IntStream.range(0, combiner.types().size())
                    .mapToObj(part -> new Value.Constant(
                            combiner.types().get(part), combiner.identity().get(part)))
                    .toList();
            // Not under the bounds guard: a thread with no element still joins the reduction, with the identity.
            statements.addAll(forEachElement(
                    at -> Statement.guarded(predicates.blocks(), Statement.stores(running(at), identity))));
        }
        return statements;
    }

    List<Statement> trip() {
        if (job.task().body().isEmpty()) {
            return List.of();
        }
        Coordinates at = Coordinates.ofTrip(stage, kernel.indices);
        BodyBuilder body = new BodyBuilder(kernel::nameValue, at, read -> kernel.read(job, read, at));
        List<Value> values = body.build(job.task());
        List<Statement> statements = new ArrayList<>(body.lets());
        if (stage.computation() instanceof Computation.Reduce reduce) {
            statements.addAll(
                    reduce.ofProducts()
                            ? addProduct(running(at).getFirst(), values)
                            : Combining.into(running(at), reduce.combiner(), values, kernel.globals::claim));
            return Statement.guarded(predicates.trip(at, Coordinates.ofElement(stage, kernel.indices)), statements);
        }
        statements.addAll(Statement.stores(home.isPresent() ? element(at) : published(at), values));
        return home.isPresent()
                ? thenPublish(Statement.guarded(predicates.element(at), statements), at, element(at))
                : Statement.guarded(predicates.publication(at), statements);
    }

    /** The language lets matmul fuse its multiply and add. It always does, so no schedule changes that. */
    private static List<Statement> addProduct(Value.Load sum, List<Value> factors) {
        Value a = factors.getFirst();
        Value b = factors.getLast();
        return List.of(Statement.store(
                sum,
                sum.type().isFloat()
                        ? new Value.Apply(Pointwise.FMA, a, b, sum)
                        : new Value.Apply(Pointwise.ADD, sum, new Value.Apply(Pointwise.MUL, a, b))));
    }

    /** What comes just after the job's loop at this depth. */
    List<Statement> after(int depth) {
        if (!accumulatesFrom(depth)) {
            return List.of();
        }
        return forEachElement(at -> {
            List<Value.Load> running = running(at);
            int dropped = running.size() - stage.types().size();
            List<Value> results = IntStream.range(0, stage.types().size())
                    .mapToObj(part -> Value.convert(
                            running.get(dropped + part), stage.types().get(part)))
                    .toList();
            List<Statement> statements =
                    new ArrayList<>(Statement.guarded(predicates.blocks(), acrossThreads(running)));
            if (home.isPresent() && !home.equals(accumulator)) {
                statements.addAll(Statement.guarded(predicates.element(at), Statement.stores(element(at), results)));
            }
            return thenPublish(statements, at, results);
        });
    }

    private List<Statement> thenPublish(List<Statement> first, Coordinates at, List<? extends Value> values) {
        List<Statement> statements = new ArrayList<>(first);
        if (job.published()) {
            statements.addAll(Statement.guarded(predicates.publication(at), Statement.stores(published(at), values)));
        }
        return statements;
    }

    private List<Statement> acrossThreads(List<Value.Load> running) {
        List<ParallelType> launched = kernel.geometry.launchedThreads();
        List<ParallelType> reduced = launched.stream()
                .filter(dimension ->
                        stage.boundTo(dimension).filter(stage::reduces).isPresent())
                .toList();
        if (reduced.isEmpty()) {
            return List.of();
        }
        int count = (int) kernel.geometry.count(reduced).constant();
        // Rows that are whole warps are folded a warp at a time, which is what shuffles can do.
        int group = count % WARP == 0 && launched.subList(0, reduced.size()).equals(reduced) ? WARP : count;
        return List.of(new Statement.BlockReduce(running, stage.combiner(), reduced, group));
    }

    private List<Statement> forEachElement(Function<Coordinates, List<Statement>> body) {
        Supplier<List<Statement>> nest = () -> body.apply(Coordinates.ofElement(stage, kernel.indices));
        for (Loop loop : job.accumulator().orElseThrow().slots().reversed()) {
            Supplier<List<Statement>> inner = nest;
            nest = () -> kernel.indices.around(loop, inner);
        }
        return nest.get();
    }

    private boolean accumulatesFrom(int depth) {
        return job.accumulator().filter(place -> place.depth() == depth).isPresent();
    }

    private List<Value.Load> running(Coordinates at) {
        return accumulator.orElseThrow().at(at::along);
    }

    private List<Value.Load> element(Coordinates at) {
        return home.orElseThrow().at(at::along);
    }

    private List<Value.Load> published(Coordinates at) {
        return kernel.published(stage, stage.domain().own(), at);
    }
}
