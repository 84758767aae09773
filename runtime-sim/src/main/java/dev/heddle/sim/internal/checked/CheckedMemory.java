package dev.heddle.sim.internal.checked;

import dev.heddle.codegen.Finding;
import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.codegen.internal.kernel.Kernel;
import dev.heddle.ir.internal.Storage;
import dev.heddle.schedule.ParallelType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** All that one kernel's threads can load and store, with every access checked. */
final class CheckedMemory {
    private final Kernel kernel;
    private final Findings findings;
    private final Map<Buffer, Cells> cells;
    private final List<Buffer> shared;
    private List<Long> block = List.of();

    CheckedMemory(Kernel kernel, Map<Buffer, Cells> global, Findings findings) {
        this.kernel = kernel;
        this.findings = findings;
        this.cells = new HashMap<>(global);
        this.shared = kernel.buffers(kind -> kind == Buffer.Kind.SHARED);
        shared.forEach(this::declare);
    }

    void startBlock(List<Long> coordinates) {
        block = coordinates;
        shared.forEach(this::declare);
    }

    void declare(Buffer buffer) {
        int copies = buffer.kind() == Buffer.Kind.REGISTERS ? kernel.geometry().threads() : 1;
        cells.computeIfAbsent(
                        buffer, _ -> new Cells(buffer, Storage.allocate(buffer.type(), buffer.size() * copies), copies))
                .forget();
    }

    Lanes load(Buffer buffer, long[] indices, int[] active) {
        Cells source = Objects.requireNonNull(cells.get(buffer));
        Lanes values = Lanes.defined(new long[active.length]);
        for (int lane = 0; lane < active.length; lane++) {
            if (isInBounds("load", buffer, indices[lane], active[lane])) {
                int position = source.position(indices[lane], active[lane]);
                values.bits()[lane] = source.bits(position);
                values.origins()[lane] = source.origin(position);
            }
        }
        return values;
    }

    void store(Buffer buffer, long[] indices, Lanes values, int[] active) {
        Cells target = Objects.requireNonNull(cells.get(buffer));
        for (int lane = 0; lane < active.length; lane++) {
            if (isInBounds("store", buffer, indices[lane], active[lane])) {
                Buffer origin = values.origins()[lane];
                if (origin != null && buffer.kind() == Buffer.Kind.OUTPUT) {
                    undefined(buffer, buffer.name() + "[" + indices[lane] + "]", origin, active[lane]);
                    origin = null;
                }
                target.set(target.position(indices[lane], active[lane]), values.bits()[lane], origin);
            }
        }
    }

    void requireAligned(Buffer buffer, long[] indices, int width, int[] active) {
        for (int lane = 0; lane < active.length; lane++) {
            long index = indices[lane];
            if (index % width != 0) {
                report(
                        Finding.Kind.MISALIGNED,
                        buffer,
                        active[lane],
                        () -> "an access of " + width + " elements starts at " + buffer.name() + "[" + index + "]");
            }
        }
    }

    /** @param reached what the undefined value got to */
    void undefined(Buffer buffer, String reached, Buffer origin, int thread) {
        report(
                Finding.Kind.UNDEFINED_VALUE,
                buffer,
                thread,
                () -> "an undefined value reaches " + reached + "; it comes from " + origin.unwritten());
    }

    private boolean isInBounds(String access, Buffer buffer, long index, int thread) {
        if (index >= 0 && index < buffer.size()) {
            return true;
        }
        report(
                Finding.Kind.OUT_OF_BOUNDS,
                buffer,
                thread,
                () -> "a " + access + " of " + buffer.name() + "[" + index + "], which has " + buffer.size()
                        + " elements");
        return false;
    }

    private void report(Finding.Kind kind, Buffer buffer, int thread, Supplier<String> message) {
        long width = kernel.geometry().size(ParallelType.TIDx);
        long height = kernel.geometry().size(ParallelType.TIDy);
        findings.add(
                kind,
                kernel.name(),
                buffer,
                () -> new Finding(
                        kind,
                        kernel.name(),
                        buffer.name(),
                        block,
                        List.of(thread % width, thread / width % height, thread / width / height),
                        message.get()));
    }
}
