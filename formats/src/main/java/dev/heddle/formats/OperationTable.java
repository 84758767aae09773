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
        String[] names =
                List.of("x", "a b", "cond a b").get(operator.arity() - 1).split(" ", -1);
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

    private void onTensor(
            String name, List<String> options, BiFunction<TensorView, CallArguments, TensorView> operation) {
        table.put(name, call -> {
            CallArguments arguments = new CallArguments(
                    call, Stream.concat(Stream.of("x"), options.stream()).toArray(String[]::new));
            Operand operand = evaluator.apply(arguments.required("x"));
            builder.at(call.location());
            return operation.apply(
                    operand instanceof TensorView x ? x : builder.apply(Pointwise.COPY, operand), arguments);
        });
    }

    private static int[] axes(CallArguments arguments, String name) {
        return arguments.list(name).stream()
                .mapToInt(item -> Math.clamp(Integers.constant(item), Integer.MIN_VALUE, Integer.MAX_VALUE))
                .toArray();
    }
}
