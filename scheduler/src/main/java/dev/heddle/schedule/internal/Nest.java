package dev.heddle.schedule.internal;

import dev.heddle.ir.Diagnostic;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Tasks arranged in their loops, each after what it reads. */
public sealed interface Nest {
    List<Task> tasks();

    /** The loop at position {@code depth} of each of its tasks. */
    record Around(int depth, List<Task> tasks, List<Nest> body) implements Nest {
        public Loop loop() {
            return tasks.getFirst().stage().loops().get(depth);
        }
    }

    record Innermost(Task task) implements Nest {
        @Override
        public List<Task> tasks() {
            return List.of(task);
        }
    }

    /** Arranges tasks that are listed after their producers, or refuses if two nests would each need the other. */
    static List<Nest> of(List<Task> tasks) {
        return arrange(tasks, 0);
    }

    private static List<Nest> arrange(List<Task> tasks, int depth) {
        Map<Object, List<Task>> groups = new LinkedHashMap<>();
        for (Task task : tasks) {
            List<Loop> loops = task.stage().loops();
            Object key = depth < loops.size() ? loops.get(depth).id() : task.name();
            groups.computeIfAbsent(key, _ -> new ArrayList<>()).add(task);
        }
        Set<String> unplaced = tasks.stream().map(Task::name).collect(Collectors.toCollection(HashSet::new));
        List<List<Task>> waiting = new ArrayList<>(groups.values());
        List<Nest> nests = new ArrayList<>();
        while (!waiting.isEmpty()) {
            int ready = IntStream.range(0, waiting.size())
                    .filter(i -> awaited(waiting.get(i), unplaced).isEmpty())
                    .findFirst()
                    .orElseThrow(() -> Diagnostic.Code.SCHEDULE.error(
                            "the loop at axis %d of `%s` needs `%s`, which cannot be computed before that loop ends",
                            depth,
                            waiting.getFirst().getFirst().stage(),
                            awaited(waiting.getFirst(), unplaced).orElseThrow()));
            List<Task> group = waiting.remove(ready);
            group.forEach(task -> unplaced.remove(task.name()));
            nests.add(
                    depth < group.getFirst().stage().loops().size()
                            ? new Around(depth, List.copyOf(group), arrange(group, depth + 1))
                            : new Innermost(group.getFirst()));
        }
        return nests;
    }

    private static Optional<String> awaited(List<Task> group, Set<String> unplaced) {
        Set<String> members = group.stream().map(Task::name).collect(Collectors.toSet());
        return group.stream()
                .flatMap(task -> task.reads().stream())
                .map(Source.Read::producer)
                .filter(producer -> unplaced.contains(producer) && !members.contains(producer))
                .findFirst();
    }
}
