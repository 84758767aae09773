package dev.heddle.schedule.internal;

import dev.heddle.ir.Diagnostic;
import dev.heddle.schedule.ParallelType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** All the stages of a schedule, each after its producers. A step works on a copy, so a refusal changes nothing. */
public final class Stages {
    private final List<String> order;
    private final Map<String, StageState> byName;

    /** The further results of a reduce or a scan, which stand for the stage of the first. */
    private final Map<String, String> aliases;

    private int loopCount;

    Stages() {
        this(List.of(), Map.of(), Map.of(), 0);
    }

    private Stages(List<String> order, Map<String, StageState> byName, Map<String, String> aliases, int loopCount) {
        this.aliases = new HashMap<>(aliases);
        this.order = new ArrayList<>(order);
        this.byName = new HashMap<>(byName);
        this.loopCount = loopCount;
    }

    public Stages copy() {
        return new Stages(order, byName, aliases, loopCount);
    }

    public List<StageState> all() {
        return order.stream().map(this::get).toList();
    }

    public Set<String> names() {
        Set<String> names = new HashSet<>(order);
        names.addAll(aliases.keySet());
        return names;
    }

    public StageState get(String name) {
        StageState stage = byName.get(aliases.getOrDefault(name, name));
        if (stage == null) {
            throw Diagnostic.Code.NAME.error(
                    "there is no tensor `%s`; the tensors are %s%s",
                    name,
                    String.join(", ", order.subList(0, Math.min(order.size(), 30))),
                    order.size() > 30 ? ", ..." : "");
        }
        return stage;
    }

    /** Replaces the stage of that name, or adds it at the end. */
    void put(StageState stage) {
        if (byName.put(stage.name(), stage) == null) {
            order.add(stage.name());
        }
    }

    void alias(String name, String stage) {
        aliases.put(name, stage);
    }

    void insertBefore(String consumer, StageState stage) {
        order.add(order.indexOf(consumer), stage.name());
        byName.put(stage.name(), stage);
    }

    void insertAfter(String producer, StageState stage) {
        order.add(order.indexOf(producer) + 1, stage.name());
        byName.put(stage.name(), stage);
    }

    public Loop newLoop(Axis axis) {
        return new Loop(axis, loopCount++, ParallelType.Serial);
    }

    /** For each stage that has any, the stages that read it. */
    Map<String, Set<String>> consumers() {
        Map<String, Set<String>> consumers = new HashMap<>();
        for (StageState stage : all()) {
            for (Source.Read read : stage.computation().reads()) {
                consumers
                        .computeIfAbsent(read.producer(), _ -> new LinkedHashSet<>())
                        .add(stage.name());
            }
        }
        return consumers;
    }

    /** The stages that {@code wanted} ones need, and those themselves. */
    Set<String> neededBy(Predicate<StageState> wanted) {
        Set<String> needed = new HashSet<>();
        for (StageState stage : all().reversed()) {
            if (wanted.test(stage) || needed.contains(stage.name())) {
                needed.add(stage.name());
                stage.computation().reads().forEach(read -> needed.add(read.producer()));
            }
        }
        return needed;
    }

    public Set<String> live() {
        return neededBy(stage -> stage.isOutput());
    }

    /** Changes the loop with this id in every stage that runs in it. */
    void updateLoop(int id, UnaryOperator<Loop> change) {
        for (StageState stage : all()) {
            if (stage.loops().stream().anyMatch(loop -> loop.id() == id)) {
                put(stage.withLoops(stage.loops().stream()
                        .map(loop -> loop.id() == id ? change.apply(loop) : loop)
                        .toList()));
            }
        }
    }
}
