package dev.heddle.formats;

import dev.heddle.ir.DType;
import dev.heddle.ir.Diagnostic.Code;
import dev.heddle.ir.Fusion;
import dev.heddle.ir.Operand;
import dev.heddle.ir.Pointwise;
import dev.heddle.ir.Reduction;
import dev.heddle.ir.TensorView;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/** Each operation of the text form, as a call of the Java API. The checks are the API's own. */
final class OperationTable {
    private final Fusion.Builder builder;
    private final Function<Expr, Operand> evaluator;
    private final Map<String, Function<Expr.Call, TensorView>> table = new LinkedHashMap<>();

    OperationTable(Fusion.Builder builder, Function<Expr, Operand> evaluator) {
        this.builder = builder;
        this.evaluator = evaluator;
        for (Pointwise operator : Pointwise.values()) {
            table.put(operator.toString(), call -> pointwise(operator, call));
        }
        for (Reduction reduction : Reduction.values()) {
            onTensor(
                    reduction.toString(),
                    List.of("axes", "keepdim"),
                    (x, arguments) -> x.reduce(reduction, arguments.flag("keepdim", false), axes(arguments, "axes")));
        }
        table.put("cast", this::cast);
        table.put("matmul", this::matmul);
        onTensor(
                "argmax",
                List.of("axis", "keepdim"),
                (x, arguments) -> x.argmax(axis(arguments.required("axis")), arguments.flag("keepdim", false)));
        onTensor(
                "argmin",
                List.of("axis", "keepdim"),
                (x, arguments) -> x.argmin(axis(arguments.required("axis")), arguments.flag("keepdim", false)));
        onTensor(
                "reshape",
                List.of("shape"),
                (x, arguments) -> x.reshape(
                        arguments.list("shape").stream().map(Extents::inShape).toList()));
        onTensor("gelu", List.of("approximate"), (x, arguments) -> x.gelu(arguments.flag("approximate", false)));
        onTensor("broadcast", List.of("axes"), (x, arguments) -> x.broadcast(axes(arguments, "axes")));
        onTensor("permute", List.of("order"), (x, arguments) -> x.permute(axes(arguments, "order")));
    }

    TensorView call(Expr.Call call) {
        Function<Expr.Call, TensorView> operation = table.get(call.function());
        if (operation == null) {
            throw Reserved.unknown(Code.NAME, "operation", call.function(), table.keySet())
                    .at(call.location());
        }
        return operation.apply(call);
    }

    static DType elementType(Expr name) {
        return Reserved.lookUp(DType.values(), name, Code.TYPE, "element type");
    }

    private TensorView pointwise(Pointwise operator, Expr.Call call) {
        String[] names = (operator == Pointwise.WHERE
                        ? "cond a b"
                        : List.of("x", "a b", "a b c").get(operator.arity() - 1))
                .split(" ", -1);
        CallArguments arguments = new CallArguments(call, names);
        Operand[] operands =
                Stream.of(names).map(arguments::required).map(evaluator).toArray(Operand[]::new);
        return builder.at(call.location()).apply(operator, operands);
    }

    private TensorView cast(Expr.Call call) {
        CallArguments arguments = new CallArguments(call, "x", "dtype");
        Operand operand = evaluator.apply(arguments.required("x"));
        return builder.at(call.location()).cast(operand, elementType(arguments.required("dtype")));
    }

    private TensorView matmul(Expr.Call call) {
        CallArguments arguments = new CallArguments(call, "a", "b", "transposeB");
        TensorView a = tensor(arguments.required("a"));
        TensorView b = tensor(arguments.required("b"));
        builder.at(call.location());
        return a.matmul(b, arguments.flag("transposeB", false));
    }

    /** A number becomes a scalar, which the API then refuses in its own words. */
    private TensorView tensor(Expr expression) {
        Operand operand = evaluator.apply(expression);
        return operand instanceof TensorView view ? view : builder.apply(Pointwise.COPY, operand);
    }

    private void onTensor(
            String name, List<String> options, BiFunction<TensorView, CallArguments, TensorView> operation) {
        table.put(name, call -> {
            CallArguments arguments = new CallArguments(
                    call, Stream.concat(Stream.of("x"), options.stream()).toArray(String[]::new));
            TensorView x = tensor(arguments.required("x"));
            builder.at(call.location());
            return operation.apply(x, arguments);
        });
    }

    private static int[] axes(CallArguments arguments, String name) {
        return arguments.list(name).stream().mapToInt(OperationTable::axis).toArray();
    }

    private static int axis(Expr expression) {
        return Math.clamp(Integers.constant(expression), Integer.MIN_VALUE, Integer.MAX_VALUE);
    }
}
