package dev.heddle.sim.internal.checked;

import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.ir.internal.Storage;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A buffer's elements, each with a shadow that says whether it is defined and, if not, where that began. */
final class Cells {
    private final Buffer buffer;
    private final Object array;

    /** Null for a buffer that the host fills. */
    private final @Nullable Buffer @Nullable [] origins;

    /** @param copies 1, or for registers the number of threads */
    Cells(Buffer buffer, Object array, int copies) {
        this.buffer = buffer;
        this.array = array;
        boolean filled = buffer.kind() == Buffer.Kind.INPUT || buffer.kind() == Buffer.Kind.ZEROED;
        this.origins = filled ? null : new Buffer[Math.toIntExact(buffer.size() * copies)];
        forget();
    }

    /** Makes every element undefined. */
    void forget() {
        if (origins != null) {
            Arrays.fill(origins, buffer);
        }
    }

    int position(long index, int thread) {
        return (int) (buffer.kind() == Buffer.Kind.REGISTERS ? thread * buffer.size() + index : index);
    }

    long bits(int position) {
        return Storage.read(array, buffer.type(), position);
    }

    @Nullable
    Buffer origin(int position) {
        return origins == null ? null : origins[position];
    }

    void set(int position, long bits, @Nullable Buffer origin) {
        Storage.write(array, buffer.type(), position, bits);
        if (origins != null) {
            origins[position] = origin;
        }
    }
}
