package dev.heddle.formats;

import dev.heddle.ir.Diagnostic.Code;
import dev.heddle.ir.Fusion;
import dev.heddle.ir.HeddleException;
import dev.heddle.ir.Location;
import dev.heddle.schedule.IntExpr;
import dev.heddle.schedule.ParallelType;
import dev.heddle.schedule.Schedule;
import dev.heddle.schedule.internal.Step;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Carries out the statements of a schedule block. */
final class ScheduleReader {
    private static final List<String> PRIMITIVES =
            List.of("split", "merge", "reorder", "rFactor", "computeAt", "axis", "parallelize", "parallelizeAllLike");

    private final Schedule schedule;
    private final Integers integers = new Integers(new HashMap<>());

    private ScheduleReader(Schedule schedule) {
        this.schedule = schedule;
    }

    /** @param values what to use in place of the parameters' defaults */
    static Schedule read(Fusion fusion, Syntax.ScheduleBlock block, Map<String, Long> values) {
        ScheduleReader reader =
                new ScheduleReader(Schedule.of(fusion, block.name().text()));
        for (Syntax.Setting parameter : block.parameters()) {
            String name = parameter.name().text();
            long value = values.getOrDefault(name, Integers.constant(parameter.value()));
            reader.integers
                    .parameters()
                    .put(name, at(parameter.name().location(), () -> reader.schedule.parameter(name, value)));
        }
        block.lines().forEach(reader::carryOut);
        return reader.schedule;
    }

    private void carryOut(Syntax.Line line) {
        if (!(line.value() instanceof Expr.Methods chain)) {
            throw (line.value() instanceof Expr.Call call && !PRIMITIVES.contains(call.function())
                            ? Reserved.unknown(Code.NAME, "primitive", call.function(), PRIMITIVES)
                            : Code.SYNTAX.error("a statement calls a primitive on a tensor, as in y.split(0, 128)"))
                    .at(line.value().location());
        }
        int named = chain.calls().stream().map(Expr.Call::function).toList().lastIndexOf("rFactor");
        String stage = stage(chain.receiver());
        for (int position = 0; position < chain.calls().size(); position++) {
            Expr.Call call = chain.calls().get(position);
            Optional<String> name = position == named
                    ? line.targets().stream().map(Expr.Name::text).findFirst()
                    : Optional.empty();
            Step step = call.function().equals("axis")
                    ? binding(stage, chain.calls(), position++)
                    : step(stage, call, name);
            schedule.apply(step, call.location());
            stage = step instanceof Step.Factor factor ? factor.partial() : stage;
        }
        if (line.targets().size() > (named < 0 ? 0 : 1)) {
            throw Code.NAME
                    .error("only rFactor makes a new tensor to name, and it makes one")
                    .at(line.targets().getLast().location());
        }
    }

    private Step step(String stage, Expr.Call call, Optional<String> name) {
        return switch (call.function()) {
            case "split" -> {
                CallArguments arguments = new CallArguments(call, "axis", "factor", "inner");
                yield new Step.Split(
                        stage, integer(arguments, "axis"), integer(arguments, "factor"), arguments.flag("inner", true));
            }
            case "merge" -> {
                CallArguments arguments = new CallArguments(call, "outer", "inner");
                yield new Step.Merge(
                        stage,
                        integer(arguments, "outer"),
                        arguments.optional("inner").map(integers::of));
            }
            case "reorder" -> new Step.Reorder(stage, list(call, "order"));
            case "rFactor" ->
                new Step.Factor(stage, list(call, "axes"), name.orElseGet(() -> schedule.partialName(stage)));
            case "computeAt" -> {
                CallArguments arguments = new CallArguments(call, "c", "position", "bestEffort");
                yield new Step.Place(
                        stage,
                        stage(arguments.required("c")),
                        integer(arguments, "position"),
                        arguments.flag("bestEffort", false));
            }
            case "parallelizeAllLike" -> {
                var _ = new CallArguments(call);
                yield new Step.ParallelizeAllLike(stage);
            }
            case "parallelize" -> throw needsAxis(stage, call);
            default ->
                throw Reserved.unknown(Code.NAME, "primitive", call.function(), PRIMITIVES)
                        .at(call.location());
        };
    }

    /** The two calls {@code axis(i).parallelize(P)}, which start at {@code position}. */
    private Step binding(String stage, List<Expr.Call> calls, int position) {
        if (position + 1 == calls.size() || !calls.get(position + 1).function().equals("parallelize")) {
            throw needsAxis(stage, calls.get(position));
        }
        Expr binding = new CallArguments(calls.get(position + 1), "P").required("P");
        return new Step.Parallelize(
                stage,
                integer(new CallArguments(calls.get(position), "i"), "i"),
                Reserved.lookUp(ParallelType.values(), binding, Code.NAME, "binding"));
    }

    private static HeddleException needsAxis(String stage, Expr.Call call) {
        return Code.NAME
                .error("axis and parallelize go together, as in %s.axis(0).parallelize(BIDx)", stage)
                .at(call.location());
    }

    private String stage(Expr expression) {
        if (expression instanceof Expr.Name name) {
            return at(name.location(), () -> schedule.stage(name.text()).name());
        }
        throw Code.TYPE.error("the name of a tensor is needed here").at(expression.location());
    }

    private IntExpr integer(CallArguments arguments, String name) {
        return integers.of(arguments.required(name));
    }

    private List<IntExpr> list(Expr.Call call, String name) {
        return new CallArguments(call, name)
                .list(name).stream().map(integers::of).toList();
    }

    private static <T> T at(Location location, Supplier<T> action) {
        try {
            return action.get();
        } catch (HeddleException refusal) {
            throw refusal.at(location);
        }
    }
}
