package dev.heddle.ir;

import dev.heddle.ir.internal.Bits;
import dev.heddle.ir.internal.Internal;
import dev.heddle.ir.internal.Storage;
import java.util.Arrays;
import java.util.Objects;
import java.util.SplittableRandom;

/**
 * Values on the host, in row-major order. The {@code of} methods wrap the caller's array without copying it. A scalar
 * parameter is passed as a tensor of rank 0.
 */
public final class Tensor {
    private final DType dtype;
    private final long[] shape;
    private final Object array;
    private final int size;

    private Tensor(DType dtype, Object array, long[] shape) {
        this.dtype = dtype;
        this.shape = shape.clone();
        this.array = array;
        this.size = Storage.count(shape);
        int length = java.lang.reflect.Array.getLength(array);
        if (length != size) {
            throw Diagnostic.Code.INPUT.error(
                    "the shape %s has %d elements, but the array has %d", Arrays.toString(shape), size, length);
        }
    }

    public static Tensor of(float[] values, long... shape) {
        return new Tensor(DType.F32, values, shape);
    }

    public static Tensor of(double[] values, long... shape) {
        return new Tensor(DType.F64, values, shape);
    }

    public static Tensor of(int[] values, long... shape) {
        return new Tensor(DType.I32, values, shape);
    }

    public static Tensor of(long[] values, long... shape) {
        return new Tensor(DType.I64, values, shape);
    }

    public static Tensor of(boolean[] values, long... shape) {
        return new Tensor(DType.BOOL, values, shape);
    }

    public static Tensor zeros(DType dtype, long... shape) {
        return new Tensor(dtype, Storage.allocate(dtype, Storage.count(shape)), shape);
    }

    /** A tensor of rank 0. */
    public static Tensor scalar(DType dtype, Literal value) {
        Tensor scalar = zeros(dtype);
        Storage.write(scalar.array, dtype, 0, value.bitsAs(dtype));
        return scalar;
    }

    /** Standard normal floats, integers from -100 to 100, or fair truth values. A seed always gives the same ones. */
    public static Tensor random(DType dtype, long seed, long... shape) {
        Tensor tensor = zeros(dtype, shape);
        SplittableRandom random = new SplittableRandom(seed);
        for (int i = 0; i < tensor.size; i++) {
            long bits = switch (dtype) {
                case BOOL -> random.nextInt(2);
                case I32, I64 -> random.nextInt(-100, 101);
                case F16, BF16, F32, F64 -> Bits.fromDouble(random.nextGaussian(), dtype);
            };
            Storage.write(tensor.array, dtype, i, bits);
        }
        return tensor;
    }

    public DType dtype() {
        return dtype;
    }

    public long[] shape() {
        return shape.clone();
    }

    /** The number of elements. */
    public long size() {
        return size;
    }

    /** The element at one coordinate for each axis. */
    public double get(long... coordinates) {
        if (coordinates.length != shape.length) {
            throw new IllegalArgumentException(this + " needs " + shape.length + " coordinates");
        }
        long position = 0;
        for (int axis = 0; axis < shape.length; axis++) {
            position = position * shape[axis] + Objects.checkIndex(coordinates[axis], shape[axis]);
        }
        return Bits.toDouble(bits((int) position), dtype);
    }

    /** A copy with each element converted as by the language's {@code cast}. */
    public Tensor cast(DType target) {
        Tensor copy = zeros(target, shape);
        for (int i = 0; i < size; i++) {
            Storage.write(copy.array, target, i, Bits.convert(bits(i), dtype, target));
        }
        return copy;
    }

    /** A copy of the elements, cast to {@code f32}. */
    public float[] toFloatArray() {
        return (float[]) cast(DType.F32).array;
    }

    /** A copy of the elements, cast to {@code f64}. */
    public double[] toDoubleArray() {
        return (double[]) cast(DType.F64).array;
    }

    /** A copy of the elements, cast to {@code i64}. */
    public long[] toLongArray() {
        return (long[]) cast(DType.I64).array;
    }

    @Internal
    public Object array() {
        return array;
    }

    /** The element at a row-major position, as {@link Bits}. */
    @Internal
    public long bits(int position) {
        return Storage.read(array, dtype, position);
    }

    @Override
    public String toString() {
        return dtype + Arrays.toString(shape);
    }
}
