package dev.heddle.sim.internal.checked;

import dev.heddle.codegen.internal.kernel.Buffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One value in each active thread.
 *
 * @param origins for an undefined value, the buffer whose unwritten element it came from; otherwise null
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and far too hot for lists.
record Lanes(long[] bits, @Nullable Buffer[] origins) {
    static Lanes defined(long[] bits) {
        return new Lanes(bits, new Buffer[bits.length]);
    }

    /** These values, which are those of some of the active threads, with 0 in the others. */
    Lanes spread(int[] some, int[] active) {
        Lanes all = defined(new long[active.length]);
        for (int lane = 0, next = 0; next < some.length; lane++) {
            if (active[lane] == some[next]) {
                all.bits[lane] = bits[next];
                all.origins[lane] = origins[next++];
            }
        }
        return all;
    }

    static Lanes uniform(long value, int count) {
        long[] bits = new long[count];
        Arrays.fill(bits, value);
        return defined(bits);
    }
}
