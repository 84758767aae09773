package dev.heddle.schedule.internal.auto;

import dev.heddle.schedule.internal.Folding;
import dev.heddle.schedule.internal.Source;
import dev.heddle.schedule.internal.StageState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/**
 * All that a stage reads, through the stages that are folded into it, in the terms of its own axes.
 *
 * @param operands each read after those that it is computed from. The reads of stages that are not folded have none
 * @param leaves the reads of stages that are not folded
 */
record Cone(SequencedMap<Source.Read, List<Source.Read>> operands, List<Source.Read> leaves) {
    static Cone of(Workload workload, StageState stage) {
        return of(workload, stage.computation().reads());
    }

    static Cone of(Workload workload, List<Source.Read> reads) {
        Cone cone = new Cone(new LinkedHashMap<>(), new ArrayList<>());
        Deque<Source.Read> pending = new ArrayDeque<>(reads);
        while (!pending.isEmpty()) {
            Source.Read read = pending.element();
            StageState producer = workload.producer(read);
            boolean folded = workload.isFolded(producer);
            List<Source.Read> own = folded ? Source.reads(Folding.operandsAt(producer, read)) : List.of();
            if (cone.operands.keySet().containsAll(own)) {
                if (cone.operands.putIfAbsent(pending.pop(), own) == null && !folded) {
                    cone.leaves.add(read);
                }
            } else {
                own.reversed().stream()
                        .filter(operand -> !cone.operands.containsKey(operand))
                        .forEach(pending::push);
            }
        }
        return cone;
    }
}
