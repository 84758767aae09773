package dev.heddle.formats;

import dev.heddle.ir.DType;
import dev.heddle.ir.Tensor;
import dev.heddle.ir.internal.Bits;
import dev.heddle.ir.internal.Storage;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;

/** Tensors in NumPy's {@code .npy} format. A file that cannot be used throws {@link HeddleException}. */
public final class Npy {
    private static final int CHUNK_ELEMENTS = 1 << 16;

    private Npy() {}

    /**
     * Reads a file in either element order, either byte order and any header version. Floats convert to any float type,
     * and integers to any float type or to an integer type that they fit.
     */
    public static Tensor read(Path path, DType dtype) {
        try (FileChannel file = FileChannel.open(path)) {
            NpyHeader header = NpyHeader.read(file);
            boolean convertible = header.kind() == 'b'
                    ? dtype == DType.BOOL
                    : header.kind() == 'f' ? dtype.isFloat() : dtype != DType.BOOL;
            if (!convertible) {
                throw new IOException("it holds " + header.typeName() + ", which is not converted to " + dtype
                        + "; use astype in NumPy");
            }
            BigInteger claimed = header.shape().stream()
                    .map(BigInteger::valueOf)
                    .reduce(BigInteger.valueOf(header.bytes()), BigInteger::multiply);
            long held = file.size() - file.position();
            if (!claimed.equals(BigInteger.valueOf(held))) {
                throw new IOException("its header promises " + claimed + " bytes of " + header.typeName()
                        + header.shape() + ", but " + held + " follow");
            }
            Tensor tensor = Tensor.zeros(
                    dtype == DType.BFP8 ? DType.F32 : dtype,
                    header.shape().stream().mapToLong(Long::longValue).toArray());
            fill(tensor, file, header);
            return dtype == DType.BFP8 ? tensor.cast(dtype) : tensor;
        } catch (IOException e) {
            throw FileAccess.failure("read", path, e);
        }
    }

    /** Writes a tensor's logical values in row-major order, {@code bf16} and {@code bfp8} as {@code float32}. The file appears whole or not at all. */
    public static void write(Path path, Tensor tensor) {
        DType type = tensor.dtype() == DType.BF16 || tensor.dtype() == DType.BFP8 ? DType.F32 : tensor.dtype();
        char kind = type.isFloat() ? 'f' : type.isInteger() ? 'i' : 'b';
        List<Long> shape = LongStream.of(tensor.shape()).boxed().toList();
        FileAccess.write(path, out -> {
            out.write(new NpyHeader(kind, type.bytes(), ByteOrder.LITTLE_ENDIAN, false, shape).encode());
            ByteBuffer chunk =
                    ByteBuffer.allocate(CHUNK_ELEMENTS * type.bytes()).order(ByteOrder.LITTLE_ENDIAN);
            for (int position = 0; position < tensor.size(); position++) {
                put(chunk, type, tensor.bits(position));
                if (!chunk.hasRemaining() || position == tensor.size() - 1) {
                    out.write(chunk.array(), 0, chunk.position());
                    chunk.clear();
                }
            }
        });
    }

    private static void put(ByteBuffer chunk, DType type, long bits) {
        switch (type) {
            case BOOL -> chunk.put((byte) bits);
            case F16 -> chunk.putShort(Float.floatToFloat16(Bits.toFloat(bits)));
            case I32, BF16, BFP8, F32 -> chunk.putInt((int) bits);
            case I64, F64 -> chunk.putLong(bits);
        }
    }

    private static void fill(Tensor tensor, FileChannel file, NpyHeader header) throws IOException {
        long[] shape = tensor.shape();
        for (long done = 0; done < tensor.size(); ) {
            int count = (int) Math.min(CHUNK_ELEMENTS, tensor.size() - done);
            ByteBuffer chunk = NpyHeader.next(file, count * header.bytes()).order(header.order());
            for (int i = 0; i < count; i++, done++) {
                long position = header.fortran() ? rowMajor(done, shape) : done;
                Storage.write(tensor.array(), tensor.dtype(), (int) position, element(chunk, header, tensor.dtype()));
            }
        }
    }

    private static long rowMajor(long fortranPosition, long[] shape) {
        long rest = fortranPosition;
        long position = 0;
        for (long extent : shape) {
            position = position * extent + rest % extent;
            rest /= extent;
        }
        return position;
    }

    private static long element(ByteBuffer chunk, NpyHeader header, DType dtype) throws IOException {
        long raw = switch (header.bytes()) {
            case 1 -> chunk.get();
            case 2 -> chunk.getShort();
            case 4 -> chunk.getInt();
            default -> chunk.getLong();
        };
        if (header.kind() == 'f') {
            long bits = header.bytes() == 2 ? Bits.of(Float.float16ToFloat((short) raw)) : raw;
            return Bits.convert(bits, header.bytes() == 8 ? DType.F64 : DType.F32, dtype);
        }
        boolean unsigned = header.kind() == 'u';
        long value = unsigned ? raw & (-1L >>> (Long.SIZE - header.bytes() * Byte.SIZE)) : raw;
        boolean beyondLong = unsigned && value < 0;
        if (dtype.isInteger() && (beyondLong || Bits.convert(value, DType.I64, dtype) != value)) {
            throw new IOException("it holds " + (unsigned ? Long.toUnsignedString(value) : Long.toString(value))
                    + ", which does not fit " + dtype);
        }
        // Powers keeps the last bit as a sticky one, so the value is still rounded once.
        return beyondLong
                ? Bits.fromDouble(
                        2 * Bits.toDouble(Bits.convert(value >>> 1 | (value & 1), DType.I64, dtype), dtype), dtype)
                : Bits.convert(value, DType.I64, dtype);
    }
}
