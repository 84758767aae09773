package dev.heddle.ir;

import dev.heddle.ir.internal.Internal;
import dev.heddle.ir.internal.Operation;
import dev.heddle.ir.internal.Positions;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A tensor in a fusion: an element type, extents, and how it is computed. It holds no values. Operations check their
 * operands at once, and throw {@link HeddleException} on a mistake. Shapes broadcast as in NumPy, and negative axes
 * count from the end. {@link Fusion.Builder#apply} offers every {@link Pointwise} operation, with literals and extents
 * in any position.
 */
public final class TensorView implements Operand {
    final Graph graph;
    private final DType dtype;
    private final List<Extent> shape;
    private final boolean scalar;
    private final Operation operation;
    private final Location location;

    @Nullable
    Spelling spelling;

    @Nullable
    String name;

    TensorView(Graph graph, DType dtype, List<Extent> shape, boolean scalar, Operation operation, Location location) {
        this.graph = graph;
        this.dtype = dtype;
        this.shape = List.copyOf(shape);
        this.scalar = scalar;
        this.operation = operation;
        this.location = location;
    }

    /** Gives this tensor the name that schedules, messages and generated code use. */
    public TensorView named(String name) {
        graph.name(this, name);
        return this;
    }

    /** The given name, or one derived when the fusion is built. */
    public String name() {
        return name != null ? name : (spelling != null ? spelling.function() : "") + "(...)";
    }

    public DType dtype() {
        return dtype;
    }

    public List<Extent> shape() {
        return shape;
    }

    public int rank() {
        return shape.size();
    }

    /** Whether this is a scalar parameter, or is computed from scalars alone. A tensor of rank 0 is not one. */
    public boolean isScalar() {
        return scalar;
    }

    /** Applies {@code operation} with this as its first operand. */
    public TensorView apply(Pointwise operation, Operand... others) {
        return graph.apply(
                operation, Stream.concat(Stream.of(this), Stream.of(others)).toList());
    }

    public TensorView neg() {
        return apply(Pointwise.NEG);
    }

    public TensorView abs() {
        return apply(Pointwise.ABS);
    }

    public TensorView relu() {
        return apply(Pointwise.RELU);
    }

    public TensorView copy() {
        return apply(Pointwise.COPY);
    }

    public TensorView exp() {
        return apply(Pointwise.EXP);
    }

    public TensorView log() {
        return apply(Pointwise.LOG);
    }

    public TensorView sqrt() {
        return apply(Pointwise.SQRT);
    }

    public TensorView rsqrt() {
        return apply(Pointwise.RSQRT);
    }

    public TensorView reciprocal() {
        return apply(Pointwise.RECIPROCAL);
    }

    public TensorView tanh() {
        return apply(Pointwise.TANH);
    }

    public TensorView sigmoid() {
        return apply(Pointwise.SIGMOID);
    }

    public TensorView erf() {
        return apply(Pointwise.ERF);
    }

    public TensorView sin() {
        return apply(Pointwise.SIN);
    }

    public TensorView cos() {
        return apply(Pointwise.COS);
    }

    public TensorView floor() {
        return apply(Pointwise.FLOOR);
    }

    public TensorView ceil() {
        return apply(Pointwise.CEIL);
    }

    public TensorView not() {
        return apply(Pointwise.NOT);
    }

    public TensorView add(Operand other) {
        return apply(Pointwise.ADD, other);
    }

    public TensorView add(long other) {
        return add(Literal.of(other));
    }

    public TensorView add(double other) {
        return add(Literal.of(other));
    }

    public TensorView sub(Operand other) {
        return apply(Pointwise.SUB, other);
    }

    public TensorView sub(long other) {
        return sub(Literal.of(other));
    }

    public TensorView sub(double other) {
        return sub(Literal.of(other));
    }

    public TensorView mul(Operand other) {
        return apply(Pointwise.MUL, other);
    }

    public TensorView mul(long other) {
        return mul(Literal.of(other));
    }

    public TensorView mul(double other) {
        return mul(Literal.of(other));
    }

    public TensorView div(Operand other) {
        return apply(Pointwise.DIV, other);
    }

    public TensorView div(long other) {
        return div(Literal.of(other));
    }

    public TensorView div(double other) {
        return div(Literal.of(other));
    }

    public TensorView rem(Operand other) {
        return apply(Pointwise.REM, other);
    }

    public TensorView maximum(Operand other) {
        return apply(Pointwise.MAXIMUM, other);
    }

    public TensorView minimum(Operand other) {
        return apply(Pointwise.MINIMUM, other);
    }

    public TensorView pow(Operand other) {
        return apply(Pointwise.POW, other);
    }

    public TensorView eq(Operand other) {
        return apply(Pointwise.EQ, other);
    }

    public TensorView ne(Operand other) {
        return apply(Pointwise.NE, other);
    }

    public TensorView lt(Operand other) {
        return apply(Pointwise.LT, other);
    }

    public TensorView le(Operand other) {
        return apply(Pointwise.LE, other);
    }

    public TensorView gt(Operand other) {
        return apply(Pointwise.GT, other);
    }

    public TensorView ge(Operand other) {
        return apply(Pointwise.GE, other);
    }

    public TensorView and(Operand other) {
        return apply(Pointwise.AND, other);
    }

    public TensorView or(Operand other) {
        return apply(Pointwise.OR, other);
    }

    public TensorView xor(Operand other) {
        return apply(Pointwise.XOR, other);
    }

    /** {@code a} where this is true, and {@code b} elsewhere. */
    public TensorView where(Operand a, Operand b) {
        return apply(Pointwise.WHERE, a, b);
    }

    public TensorView cast(DType target) {
        return graph.cast(this, target);
    }

    /** The exact GELU, through {@code erf}. */
    public TensorView gelu() {
        return gelu(false);
    }

    /** GELU, through {@code tanh} if {@code approximate}. */
    public TensorView gelu(boolean approximate) {
        return Composites.gelu(this, approximate);
    }

    /** Reduces the listed axes, and nothing if there are none. */
    public TensorView sum(int... axes) {
        return reduce(Reduction.SUM, false, axes);
    }

    /** Reduces the listed axes, and nothing if there are none. */
    public TensorView prod(int... axes) {
        return reduce(Reduction.PROD, false, axes);
    }

    /** Reduces the listed axes, and nothing if there are none. */
    public TensorView max(int... axes) {
        return reduce(Reduction.MAX, false, axes);
    }

    /** Reduces the listed axes, and nothing if there are none. */
    public TensorView min(int... axes) {
        return reduce(Reduction.MIN, false, axes);
    }

    /** Reduces the listed axes, and nothing if there are none. */
    public TensorView any(int... axes) {
        return reduce(Reduction.ANY, false, axes);
    }

    /** Reduces the listed axes, and nothing if there are none. */
    public TensorView all(int... axes) {
        return reduce(Reduction.ALL, false, axes);
    }

    /** Reduces the listed axes. With {@code keepdim} they stay, with an extent of 1. */
    public TensorView reduce(Reduction reduction, boolean keepdim, int... axes) {
        return Contractions.reduce(reduction, this, Positions.listOf(axes), keepdim);
    }

    /** The {@code i64} position of the largest element along an axis: the first among ties, with NaN winning. */
    public TensorView argmax(int axis) {
        return argmax(axis, false);
    }

    public TensorView argmax(int axis, boolean keepdim) {
        return Contractions.search(true, this, axis, keepdim);
    }

    /** The {@code i64} position of the smallest element along an axis: the first among ties, with NaN winning. */
    public TensorView argmin(int axis) {
        return argmin(axis, false);
    }

    public TensorView argmin(int axis, boolean keepdim) {
        return Contractions.search(false, this, axis, keepdim);
    }

    /** The matrix product over the last two axes. The axes before them broadcast. */
    public TensorView matmul(TensorView b) {
        return matmul(b, false);
    }

    public TensorView matmul(TensorView b, boolean transposeB) {
        return Contractions.matmul(this, b, transposeB);
    }

    /** The same elements in row-major order, under another shape. One extent may be {@link Extent#INFERRED}. */
    public TensorView reshape(List<Extent> newShape) {
        return Views.reshape(this, List.copyOf(newShape));
    }

    /** A reshape to symbols such as {@code "N"} and numbers such as {@code "128"}, of which one may be {@code "-1"}. */
    public TensorView reshape(String... newShape) {
        return graph.located(() -> reshape(Stream.of(newShape)
                .map(text -> text.equals("-1") ? Extent.INFERRED : Extent.of(text))
                .toList()));
    }

    /** Inserts extents of 1 at these positions of the result. */
    public TensorView broadcast(int... axes) {
        return Views.broadcast(this, Positions.listOf(axes));
    }

    /** Axis {@code i} of the result is axis {@code order[i]} of this. */
    public TensorView permute(int... order) {
        return Views.permute(this, Positions.listOf(order));
    }

    @Internal
    public Operation operation() {
        return operation;
    }

    /** Where the user wrote it. */
    public Location location() {
        return location;
    }

    /** The name and type, as in {@code x: f32[M, N]}. */
    @Override
    public String toString() {
        return name() + ": " + dtype + (scalar ? "" : shape.toString());
    }
}
