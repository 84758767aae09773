package dev.heddle.schedule.internal;

import dev.heddle.ir.Diagnostic.Code;
import dev.heddle.ir.HeddleException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The computeAt primitive: checks its arguments, and finds the deepest legal position when the one asked is not. */
final class ComputeAt {
    private ComputeAt() {}

    static Stages apply(Stages stages, StageState stage, StageState consumer, int position, boolean bestEffort) {
        int count = consumer.loops().size();
        int depth = position < 0 ? count + 1 + position : position;
        if (depth < 0 || depth > count) {
            throw Code.AXIS.error(
                    "position %d is out of range for `%s`, which has positions 0 to %d (or %d to -1)",
                    position, consumer, count, -count - 1);
        }
        List<String> movers = between(stages, stage, consumer);
        try {
            return Placement.place(stages, movers, consumer.name(), depth);
        } catch (HeddleException refusal) {
            for (int shallower = depth - 1; shallower >= 0; shallower--) {
                Optional<Stages> placed = attempt(stages, movers, consumer, shallower);
                if (placed.isPresent() && bestEffort) {
                    return placed.get();
                } else if (placed.isPresent()) {
                    throw Code.SCHEDULE.error(
                            "%s; the deepest that works is %s.computeAt(%s, %d)",
                            refusal.diagnostic().message(), stage.name(), consumer.name(), shallower);
                }
            }
            throw refusal;
        }
    }

    private static Optional<Stages> attempt(Stages stages, List<String> movers, StageState consumer, int depth) {
        try {
            return Optional.of(Placement.place(stages, movers, consumer.name(), depth));
        } catch (HeddleException _) {
            return Optional.empty();
        }
    }

    /** The stage, unless it is an input, and every stage on a path from it to the consumer. */
    private static List<String> between(Stages stages, StageState stage, StageState consumer) {
        Set<String> upstream = stages.neededBy(candidate -> candidate.name().equals(consumer.name()));
        upstream.remove(consumer.name());
        if (!upstream.contains(stage.name())) {
            throw Code.SCHEDULE.error("`%s` does not consume `%s`", consumer.name(), stage.name());
        }
        Set<String> path = new LinkedHashSet<>(List.of(stage.name()));
        for (StageState candidate : stages.all()) {
            if (upstream.contains(candidate.name())
                    && candidate.computation().reads().stream().anyMatch(read -> path.contains(read.producer()))) {
                path.add(candidate.name());
            }
        }
        return path.stream().filter(name -> !stages.get(name).isInput()).toList();
    }
}
