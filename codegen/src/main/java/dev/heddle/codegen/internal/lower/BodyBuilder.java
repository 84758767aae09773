package dev.heddle.codegen.internal.lower;

import dev.heddle.codegen.internal.kernel.Statement;
import dev.heddle.codegen.internal.kernel.Value;
import dev.heddle.ir.DType;
import dev.heddle.ir.Pointwise;
import dev.heddle.ir.internal.index.Index;
import dev.heddle.schedule.internal.Axis;
import dev.heddle.schedule.internal.Source;
import dev.heddle.schedule.internal.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Turns the steps of a task into its results, naming the values that are used twice or nest deeply. */
final class BodyBuilder {
    /** Deeper expressions are hard to read, and backends walk them recursively. */
    private static final int MAX_DEPTH = 3;

    private final UnaryOperator<String> namer;
    private final Coordinates at;
    private final Function<Source.Read, Value> reader;
    private final List<Statement> lets = new ArrayList<>();

    /** @param namer gives the name for a value of the stage with this name */
    BodyBuilder(UnaryOperator<String> namer, Coordinates at, Function<Source.Read, Value> reader) {
        this.at = at;
        this.namer = namer;
        this.reader = reader;
    }

    /** The statements that must come before the value. */
    List<Statement> lets() {
        return lets;
    }

    List<Value> build(Task task) {
        List<Task.Step> steps = task.body();
        int[] uses = new int[steps.size()];
        steps.forEach(step -> operands(step).forEach(operand -> uses[operand]++));
        // A combiner of several values looks at each more than once.
        boolean compared =
                task.stage().isReduction() && task.stage().combiner().types().size() > 1;
        task.results().forEach(result -> uses[result] += compared ? 2 : 1);
        List<Value> values = new ArrayList<>();
        for (Task.Step step : steps) {
            Value value = value(step, values);
            boolean inner = !task.results().contains(values.size());
            boolean trivial = value instanceof Value.Constant || value instanceof Value.Ref;
            if (!trivial && (uses[values.size()] > 1 || (inner && depth(value) >= MAX_DEPTH))) {
                value = named(label(step), value);
            }
            values.add(value);
        }
        return task.results().stream().map(values::get).toList();
    }

    private Value named(String label, Value value) {
        String name = namer.apply(label);
        lets.add(new Statement.Let(name, value));
        return new Value.Ref(name, value.type());
    }

    private Value value(Task.Step step, List<Value> earlier) {
        List<Value> operands = operands(step).stream().map(earlier::get).toList();
        return switch (step) {
            case Task.Fetch(Source.Read read) -> reader.apply(read);
            case Task.Fetch(Source.Constant(DType type, long bits)) -> new Value.Constant(type.computeType(), bits);
            case Task.Fetch(Source.Size(DType type, Index extent)) -> Value.convert(new Value.OfIndex(extent), type);
            case Task.Fetch(Source.Coordinate(Axis axis)) -> new Value.OfIndex(at.along(axis));
            case Task.Cast cast -> Value.convert(operands.getFirst(), cast.of().dtype());
            case Task.Apply apply ->
                apply.operator() == Pointwise.COPY
                        ? operands.getFirst()
                        : Value.convert(
                                new Value.Apply(apply.operator(), operands),
                                apply.of().dtype());
        };
    }

    private static List<Integer> operands(Task.Step step) {
        return switch (step) {
            case Task.Fetch _ -> List.of();
            case Task.Apply apply -> apply.operands();
            case Task.Cast cast -> List.of(cast.operand());
        };
    }

    private static String label(Task.Step step) {
        return switch (step) {
            case Task.Fetch(Source source) ->
                source instanceof Source.Read read ? read.producer() + "_value" : "number";
            case Task.Apply apply -> apply.of().name();
            case Task.Cast cast -> cast.of().name();
        };
    }

    private static int depth(Value value) {
        return value.operands().stream()
                .mapToInt(operand -> 1 + depth(operand))
                .max()
                .orElse(0);
    }
}
