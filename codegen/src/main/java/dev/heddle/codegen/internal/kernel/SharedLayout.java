package dev.heddle.codegen.internal.kernel;

import dev.heddle.schedule.internal.plan.SharedArena;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The byte at which each of a kernel's shared buffers starts. Those that planning did not place come last. */
public record SharedLayout(Map<Buffer, Long> offsets, long bytes) {
    public static SharedLayout of(Kernel kernel) {
        List<Buffer> buffers = kernel.buffers(kind -> kind == Buffer.Kind.SHARED);
        long end = buffers.stream()
                .filter(buffer -> buffer.offset().isPresent())
                .mapToLong(buffer -> buffer.offset().getAsLong() + SharedArena.padded(buffer.bytes()))
                .reduce(0, Math::max);
        Map<Buffer, Long> offsets = new LinkedHashMap<>();
        for (Buffer buffer : buffers) {
            offsets.put(buffer, buffer.offset().orElse(end));
            end += buffer.offset().isPresent() ? 0 : SharedArena.padded(buffer.bytes());
        }
        return new SharedLayout(offsets, end);
    }

    /** Whether some buffer takes over the memory of a dead one. */
    public boolean isReused() {
        return offsets.keySet().stream()
                .anyMatch(buffer -> offsets.keySet().stream().anyMatch(buffer::overlaps));
    }
}
