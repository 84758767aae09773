package dev.heddle.formats;

import dev.heddle.ir.DType;
import dev.heddle.ir.Diagnostic.Code;
import dev.heddle.ir.Extent;
import dev.heddle.ir.Fusion;
import dev.heddle.ir.Location;
import dev.heddle.ir.Operand;
import dev.heddle.ir.Pointwise;
import dev.heddle.ir.TensorView;
import dev.heddle.ir.internal.index.Index;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Builds the fusion that a block of text describes. */
final class FusionReader {
    private record Stated(TensorView tensor, List<Extent> shape, Location location) {}

    private final Fusion.Builder builder;
    private final OperationTable operations;
    private final Map<String, Operand> scope = new HashMap<>();

    /** Stated shapes are checked last, when it is known which symbols are equal. */
    private final List<Stated> stated = new ArrayList<>();

    private FusionReader(String name) {
        this.builder = Fusion.builder(name);
        this.operations = new OperationTable(builder, this::evaluate);
    }

    static Fusion read(Syntax.FusionBlock block) {
        FusionReader reader = new FusionReader(block.name().text());
        block.parameters().forEach(reader::declare);
        block.lines().forEach(reader::assign);
        TensorView[] outputs = block.outputs().stream().map(reader::output).toArray(TensorView[]::new);
        Fusion fusion = reader.builder.at(block.outputs().getFirst().location()).build(outputs);
        reader.stated.forEach(claim -> check(claim, fusion));
        return fusion;
    }

    private void declare(Syntax.Parameter parameter) {
        String name = parameter.name().text();
        DType element = elementType(parameter.type());
        List<Syntax.Size> sizes = parameter.type().shape().orElse(List.of());
        List<Extent> shape =
                sizes.stream().map(size -> Extents.of(size.extent())).toList();
        builder.at(parameter.name().location());
        scope.put(
                name,
                parameter.type().shape().isPresent()
                        ? builder.input(name, element, shape)
                        : builder.scalar(name, element));
        for (Syntax.Size size : sizes) {
            if (size.extent() instanceof Expr.Name symbol) {
                scope.put(symbol.text(), Extent.of(symbol.text()));
                size.fallback()
                        .ifPresent(value ->
                                builder.at(value.location()).defaultSize(symbol.text(), Integers.constant(value)));
            } else if (size.fallback().isPresent()) {
                throw Code.SYNTAX
                        .error("only a symbol can have a default, as in N = 128")
                        .at(size.extent().location());
            }
        }
    }

    private void assign(Syntax.Line line) {
        Operand value = evaluate(line.value());
        Expr.Name target = line.targets().getFirst();
        if (line.targets().size() > 1) {
            throw Code.NAME
                    .error(
                            "this gives one result, but %d are named",
                            line.targets().size())
                    .at(target.location());
        }
        builder.at(target.location());
        TensorView tensor = value instanceof TensorView view && !(line.value() instanceof Expr.Name)
                ? view
                : builder.apply(Pointwise.COPY, value);
        scope.put(target.text(), tensor.named(target.text()));
        // A reshape can bring in symbols of its own.
        tensor.shape().stream().filter(Extent::isSymbol).forEach(symbol -> scope.put(symbol.toString(), symbol));
        line.type().ifPresent(type -> state(tensor, type));
    }

    private void state(TensorView tensor, Syntax.Type type) {
        Location location = type.element().location();
        if (elementType(type) != tensor.dtype() || type.shape().isEmpty() != tensor.isScalar()) {
            throw Code.TYPE
                    .error("the stated type is not the inferred one, `%s`", tensor)
                    .at(location);
        }
        List<Syntax.Size> sizes = type.shape().orElse(List.of());
        if (sizes.stream().anyMatch(size -> size.fallback().isPresent())) {
            throw Code.SYNTAX
                    .error("a default size belongs in a parameter's type")
                    .at(location);
        }
        stated.add(new Stated(
                tensor, sizes.stream().map(size -> Extents.of(size.extent())).toList(), location));
    }

    private static void check(Stated claim, Fusion fusion) {
        Function<List<Extent>, List<Index>> canonical =
                shape -> shape.stream().map(fusion::canonical).toList();
        if (!canonical
                .apply(claim.shape())
                .equals(canonical.apply(claim.tensor().shape()))) {
            throw Code.SHAPE
                    .error("the stated shape %s is not the inferred one, `%s`", claim.shape(), claim.tensor())
                    .at(claim.location());
        }
    }

    private TensorView output(Expr.Name name) {
        if (evaluate(name) instanceof TensorView tensor) {
            return tensor;
        }
        throw Code.TYPE
                .error("return needs a tensor, but `%s` is an extent", name.text())
                .at(name.location());
    }

    private Operand evaluate(Expr expression) {
        return switch (expression) {
            case Expr.Constant constant -> constant.value();
            case Expr.Name name -> lookUp(name);
            case Expr.Call call -> operations.call(call);
            case Expr.Negation negation -> {
                Operand operand = evaluate(negation.operand());
                yield builder.at(negation.location()).apply(Pointwise.NEG, operand);
            }
            case Expr.Arithmetic chain -> {
                Operand total = evaluate(chain.first());
                for (Expr.Link link : chain.links()) {
                    Operand next = evaluate(link.operand());
                    total = builder.at(link.location()).apply(link.operator(), total, next);
                }
                yield total;
            }
            case Expr.Items _, Expr.Text _ ->
                throw Code.TYPE.error("a tensor or a number is needed here").at(expression.location());
            case Expr.Methods methods ->
                throw Code.SYNTAX
                        .error(
                                "in a fusion, an operation is written as a call: %s(x, ...)",
                                methods.calls().getFirst().function())
                        .at(methods.calls().getFirst().location());
        };
    }

    private Operand lookUp(Expr.Name name) {
        Operand operand = scope.get(name.text());
        if (operand == null) {
            throw Code.NAME
                    .error("`%s` is not defined; make it a parameter, or assign it on an earlier line", name.text())
                    .at(name.location());
        }
        return operand;
    }

    private static DType elementType(Syntax.Type type) {
        type.layout().ifPresent(layout -> Reserved.lookUp(new String[] {"rowMajor"}, layout, Code.LAYOUT, "layout"));
        return OperationTable.elementType(type.element());
    }
}
