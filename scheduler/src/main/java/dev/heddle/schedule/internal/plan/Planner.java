package dev.heddle.schedule.internal.plan;

import dev.heddle.ir.Signature;
import dev.heddle.schedule.ParallelType;
import dev.heddle.schedule.Schedule;
import dev.heddle.schedule.Target;
import dev.heddle.schedule.internal.Folding;
import dev.heddle.schedule.internal.Source;
import dev.heddle.schedule.internal.StageState;
import dev.heddle.schedule.internal.Stages;
import dev.heddle.schedule.internal.Task;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Decides, for given sizes, which kernel and phase each task runs in and where its values live. */
public final class Planner {
    private final Schedule schedule;
    private final Target target;
    private final Signature signature;
    private final GridReductions work;
    private final Map<String, List<Edge>> reads = new HashMap<>();
    private final Map<String, List<Edge>> readers = new HashMap<>();
    private Map<String, Phase> phases = Map.of();

    private Planner(Schedule schedule, Target target, Signature signature, GridReductions work) {
        this.schedule = schedule;
        this.target = target;
        this.signature = signature;
        this.work = work;
        Map<String, StageState> computed = new HashMap<>();
        for (Task task : work.tasks()) {
            for (Source.Read read : task.reads()) {
                StageState producer = computed.get(read.producer());
                if (producer != null) {
                    Edge edge = Edge.of(producer, task.stage(), read);
                    reads.computeIfAbsent(task.name(), _ -> new ArrayList<>()).add(edge);
                    readers.computeIfAbsent(producer.name(), _ -> new ArrayList<>())
                            .add(edge);
                }
            }
            computed.put(task.name(), task.stage());
        }
    }

    public static List<KernelPlan> plan(Schedule schedule, Target target, Signature signature) {
        Stages stages = schedule.stages().copy();
        Specialization specialization = new Specialization(stages, signature);
        List<Task> tasks = specialization.nonEmpty(Folding.tasks(stages));
        if (tasks.stream().anyMatch(specialization::isStranded)) {
            // The loops that it was placed in do not exist at these sizes, so the schedule says nothing about it.
            return plan(Schedule.auto(schedule.fusion()), target, signature);
        }
        return new Planner(schedule, target, signature, GridReductions.cut(tasks, stages, signature)).kernels();
    }

    /** A large tensor that every block would recompute in scratch of its own is computed once, a kernel earlier. */
    private List<KernelPlan> kernels() {
        Set<String> exported = new HashSet<>();
        while (true) {
            phases = Phases.assign(work, reads, exported);
            Map<Integer, List<Task>> byKernel = work.tasks().stream()
                    .collect(Collectors.groupingBy(
                            task -> phase(task.stage()).kernel(), TreeMap::new, Collectors.toList()));
            List<KernelPlan> kernels =
                    byKernel.values().stream().map(this::kernel).toList();
            List<String> wasteful = kernels.stream()
                    .flatMap(kernel -> kernel.jobs().stream().filter(job -> isWasteful(job, kernel.geometry())))
                    .map(Job::name)
                    .toList();
            if (!exported.addAll(wasteful)) {
                return kernels;
            }
        }
    }

    private static boolean isWasteful(Job job, Geometry geometry) {
        return job.home().filter(home -> home.kind() == Home.Kind.BLOCK_SCRATCH).isPresent()
                && job.replicated().stream().anyMatch(dimension -> geometry.size(dimension) > 1);
    }

    private KernelPlan kernel(List<Task> tasks) {
        Geometry geometry = Geometry.of(tasks, signature);
        LaunchLimits.check(geometry, tasks, schedule, target, signature);
        Allocation allocation = new Allocation(tasks, geometry, target, signature);
        Map<String, Job> jobs = new LinkedHashMap<>();
        for (Task task : tasks.reversed()) {
            jobs.put(task.name(), job(task, allocation, jobs));
        }
        return new KernelPlan(geometry, List.copyOf(jobs.values()).reversed());
    }

    /** @param later the jobs of this kernel that come after {@code task} */
    private Job job(Task task, Allocation allocation, Map<String, Job> later) {
        StageState stage = task.stage();
        List<Edge> all = readers.getOrDefault(stage.name(), List.of());
        List<Edge> near = all.stream()
                .filter(edge -> later.containsKey(edge.reader().name()))
                .toList();
        Optional<Home> home = near.isEmpty() ? Optional.empty() : Optional.of(home(stage, near, allocation));
        Set<ParallelType> replicated = EnumSet.noneOf(ParallelType.class);
        for (Edge edge : near) {
            Job reader = Objects.requireNonNull(later.get(edge.reader().name()));
            Geometry.DIMENSIONS.stream()
                    .filter(dimension ->
                            dimension.isBlock() || home.orElseThrow().kind().isPerThread())
                    .filter(dimension -> mayRunAnywhereAlong(reader, dimension)
                            && !phase(stage).isElectedAlong(dimension))
                    .filter(dimension ->
                            stage.boundTo(dimension).map(stage::reduces).orElse(true))
                    .forEach(replicated::add);
        }
        return new Job(
                task,
                phase(stage),
                home,
                stage.isReduction() ? Optional.of(allocation.accumulator(stage)) : Optional.empty(),
                stage.output().isPresent() || near.size() < all.size(),
                task.reads().stream().anyMatch(read -> work.spans().containsKey(read.producer())),
                replicated);
    }

    private Home home(StageState stage, List<Edge> near, Allocation allocation) {
        if (work.spans().containsKey(stage.name())) {
            return Allocation.partials(stage);
        }
        // An election cuts the loops around it in two, so a value that crosses one outlives them all.
        int depth = near.stream()
                .mapToInt(edge -> phase(edge.reader()).equals(phase(stage)) ? stage.commonDepth(edge.reader()) : 0)
                .min()
                .orElseThrow();
        return allocation.home(stage, near, depth);
    }

    private static boolean mayRunAnywhereAlong(Job job, ParallelType dimension) {
        return job.replicated().contains(dimension)
                || job.stage().boundTo(dimension).isPresent()
                || job.phase().isElectedAlong(dimension);
    }

    private Phase phase(StageState stage) {
        return Objects.requireNonNull(phases.get(stage.name()));
    }
}
