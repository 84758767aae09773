package dev.heddle.sim.internal.checked;

import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.ir.internal.Storage;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A buffer's elements, each with a shadow that says whether it is defined and, if not, where that began. */
final class Cells {
    /** Where a buffer's elements lie in a history: each is {@code width} cells, and the first starts at {@code first}. */
    record Tracked(History history, int first, int width) {}

    private final Buffer buffer;
    private final Object array;

    /** Null for a buffer that the host fills completely. */
    private @Nullable Buffer @Nullable [] origins;

    /** Null for a buffer that cannot be raced on. */
    final @Nullable Tracked tracked;

    private Cells(Buffer buffer, Object array, int copies, @Nullable Tracked tracked) {
        this.buffer = buffer;
        this.array = array;
        this.tracked = tracked;
        this.origins = isFilledByHost(buffer) ? null : new Buffer[Math.toIntExact(buffer.size() * copies)];
        forget();
    }

    static Cells global(Buffer buffer, Object array) {
        return new Cells(
                buffer, array, 1, isFilledByHost(buffer) ? null : new Tracked(new History(buffer.size()), 0, 1));
    }

    static Cells shared(Buffer buffer, Tracked tracked) {
        return new Cells(buffer, Storage.allocate(buffer.type(), buffer.size()), 1, tracked);
    }

    static Cells registers(Buffer buffer, int threads) {
        return new Cells(buffer, Storage.allocate(buffer.type(), buffer.size() * threads), threads, null);
    }

    /** Inputs are only read, and counters are only touched by atomics. */
    private static boolean isFilledByHost(Buffer buffer) {
        return buffer.kind() == Buffer.Kind.INPUT || buffer.kind() == Buffer.Kind.ZEROED;
    }

    /** Makes all of an input undefined but these elements, so that padding which reaches a result is a finding. */
    void defineOnly(LongStream places) {
        @Nullable Buffer[] shadow = new Buffer[Math.toIntExact(buffer.size())];
        Arrays.fill(shadow, buffer);
        places.forEach(place -> shadow[(int) place] = null);
        origins = shadow;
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
