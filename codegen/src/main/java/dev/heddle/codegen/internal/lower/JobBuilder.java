package dev.heddle.codegen.internal.lower;

import dev.heddle.codegen.internal.kernel.Statement;
import dev.heddle.codegen.internal.kernel.Value;
import dev.heddle.ir.DType;
import dev.heddle.ir.Reduction;
import dev.heddle.schedule.ParallelType;
import dev.heddle.schedule.internal.Alignment;
import dev.heddle.schedule.internal.Computation;
import dev.heddle.schedule.internal.Loop;
import dev.heddle.schedule.internal.Source;
import dev.heddle.schedule.internal.StageState;
import dev.heddle.schedule.internal.plan.Edge;
import dev.heddle.schedule.internal.plan.Geometry;
import dev.heddle.schedule.internal.plan.Home;
import dev.heddle.schedule.internal.plan.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The statements of one job: each trip, and for a reduction what comes before and after its loops. */
final class JobBuilder {
    private static final int WARP = 32;

    private final KernelBuilder kernel;
    private final Job job;
    private final StageState stage;
    private final Predicates predicates;
    private final Optional<LocalBuffer> home;
    private final Optional<LocalBuffer> accumulator;

    JobBuilder(KernelBuilder kernel, Job job, Predicates predicates) {
        this.kernel = kernel;
        this.job = job;
        this.stage = job.stage();
        this.predicates = predicates;
        this.home = job.home()
                .map(place -> kernel.allocate(
                        job.published() ? kernel.globals.claim(job.name() + "_local") : job.name(), job, place));
        // A result that stays in registers, and needs no rounding, can add up where it will be read.
        Optional<LocalBuffer> inPlace = home.filter(local -> local.home().kind() == Home.Kind.REGISTERS
                && stage.dtype() == stage.dtype().computeType());
        this.accumulator = job.accumulator()
                .map(place -> inPlace.orElseGet(
                        () -> kernel.allocate(kernel.globals.claim(job.name() + "_acc"), job, place)));
    }

    /** How another job of this kernel reads an element. */
    Value load(StageState reader, Source.Read read, Coordinates at) {
        Alignment alignment = Edge.of(stage, reader, read).alignment();
        LocalBuffer local = home.orElseThrow();
        return new Value.Load(local.buffer(), local.address(axis -> at.along(alignment.inReader(axis))));
    }

    /** What comes just before the job's loop at this depth. */
    List<Statement> before(int depth) {
        List<Statement> statements = Stream.concat(home.stream(), accumulator.stream())
                .distinct()
                .flatMap(local -> local.declarationAt(depth))
                .collect(Collectors.toCollection(ArrayList::new));
        if (accumulatesFrom(depth)) {
            // Not under the bounds guard: a thread with no element still joins the reduction, with the identity.
            statements.addAll(forEachElement(at -> {
                DType type = stage.dtype().computeType();
                Value identity = new Value.Constant(type, reduction().identity(type));
                return Statement.guarded(predicates.blocks(), List.of(store(running(at), identity)));
            }));
        }
        return statements;
    }

    List<Statement> trip() {
        if (job.task().body().isEmpty()) {
            return List.of();
        }
        Coordinates at = Coordinates.ofTrip(stage, kernel.indices);
        BodyBuilder body = new BodyBuilder(kernel::nameValue, read -> kernel.read(stage, read, at));
        Value value = body.build(job.task().body());
        if (!stage.isReduction()) {
            return results(at, body, value);
        }
        body.lets().add(store(running(at), new Value.Apply(reduction().combiner(), running(at), value)));
        return Statement.guarded(predicates.trip(at), body.lets());
    }

    /** What comes just after the job's loop at this depth. */
    List<Statement> after(int depth) {
        if (!accumulatesFrom(depth)) {
            return List.of();
        }
        return forEachElement(at -> {
            Value total = Value.convert(running(at), stage.dtype());
            List<Statement> statements =
                    new ArrayList<>(Statement.guarded(predicates.blocks(), acrossThreads(running(at))));
            if (home.isPresent() && !home.equals(accumulator)) {
                statements.addAll(Statement.guarded(predicates.element(at), List.of(store(element(at), total))));
            }
            if (job.published()) {
                statements.addAll(Statement.guarded(predicates.publication(at), List.of(publish(at, total))));
            }
            return statements;
        });
    }

    private List<Statement> results(Coordinates at, BodyBuilder body, Value value) {
        List<Statement> statements = body.lets();
        if (home.isEmpty()) {
            statements.add(publish(at, value));
            return Statement.guarded(predicates.publication(at), statements);
        }
        statements.add(store(element(at), value));
        List<Statement> result = new ArrayList<>(Statement.guarded(predicates.element(at), statements));
        if (job.published()) {
            result.addAll(Statement.guarded(predicates.publication(at), List.of(publish(at, element(at)))));
        }
        return result;
    }

    private List<Statement> acrossThreads(Value.Load running) {
        Geometry geometry = kernel.geometry;
        List<ParallelType> launched = ParallelType.THREADS.stream()
                .filter(dimension -> geometry.size(dimension) > 1)
                .toList();
        List<ParallelType> reduced = launched.stream()
                .filter(dimension ->
                        stage.boundTo(dimension).filter(stage::reduces).isPresent())
                .toList();
        if (reduced.isEmpty()) {
            return List.of();
        }
        int count = (int) geometry.count(reduced).constant();
        // Rows that are whole warps are folded a warp at a time, which is what shuffles can do.
        int group = count % WARP == 0 && launched.subList(0, reduced.size()).equals(reduced) ? WARP : count;
        return List.of(new Statement.BlockReduce(running.buffer(), running.index(), reduction(), reduced, group));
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

    private Reduction reduction() {
        return ((Computation.Reduce) stage.computation()).reduction();
    }

    private Value.Load running(Coordinates at) {
        return own(accumulator.orElseThrow(), at);
    }

    private Value.Load element(Coordinates at) {
        return own(home.orElseThrow(), at);
    }

    private static Value.Load own(LocalBuffer local, Coordinates at) {
        return new Value.Load(local.buffer(), local.address(at::along));
    }

    private Statement publish(Coordinates at, Value value) {
        return store(kernel.published(stage, stage.domain().own(), at), value);
    }

    private static Statement store(Value.Load place, Value value) {
        return new Statement.Store(place.buffer(), place.index(), value);
    }
}
