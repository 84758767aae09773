package dev.heddle.schedule.internal;

import dev.heddle.ir.Pointwise;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A stage that gets loops of its own, with the stages folded into it.
 *
 * @param body what one trip computes, each step after its operands. There are no steps if there is nothing to reduce
 * @param results the steps that give the element's values or, for a reduction, its operands
 */
public record Task(StageState stage, List<Task.Step> body, List<Integer> results) {
    /** The task that only fetches the stage's operands. */
    public static Task fetching(StageState stage) {
        List<Step> body =
                stage.computation().sources().stream().<Step>map(Fetch::new).toList();
        return new Task(stage, body, IntStream.range(0, body.size()).boxed().toList());
    }

    public Task of(StageState other) {
        return new Task(other, body, results);
    }

    /** One value of a body. Operands are positions in the body. */
    public sealed interface Step {}

    public record Fetch(Source source) implements Step {}

    public record Apply(StageState of, Pointwise operator, List<Integer> operands) implements Step {}

    public record Cast(StageState of, int operand) implements Step {}

    public String name() {
        return stage.name();
    }

    public List<Source.Read> reads() {
        return body.stream()
                .flatMap(step -> step instanceof Fetch(Source.Read read) ? Stream.of(read) : Stream.empty())
                .toList();
    }
}
