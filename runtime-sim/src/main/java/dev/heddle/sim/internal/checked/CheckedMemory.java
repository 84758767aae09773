package dev.heddle.sim.internal.checked;

import dev.heddle.codegen.Finding;
import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.codegen.internal.kernel.SharedLayout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** All that one block's threads can load and store, with every access checked. */
final class CheckedMemory {
    private final Block block;
    private final Map<Buffer, Cells> cells;
    private final List<Cells> shared = new ArrayList<>();

    /** Shared memory is watched by address, since a buffer may take over the memory of a dead one. */
    private final History sharedHistory;

    CheckedMemory(Block block, SharedLayout layout) {
        this.block = block;
        this.cells = new HashMap<>();
        int cellBytes = layout.offsets().keySet().stream()
                .mapToInt(buffer -> buffer.type().bytes())
                .min()
                .orElse(1);
        this.sharedHistory = new History(layout.bytes() / cellBytes);
        layout.offsets().forEach((buffer, offset) -> {
            shared.add(Cells.shared(
                    buffer,
                    new Cells.Tracked(
                            sharedHistory,
                            (int) (offset / cellBytes),
                            buffer.type().bytes() / cellBytes)));
            cells.put(buffer, shared.getLast());
        });
    }

    void startBlock() {
        shared.forEach(Cells::forget);
        sharedHistory.clear();
    }

    void declare(Buffer registers) {
        cells.computeIfAbsent(
                        registers,
                        _ -> Cells.registers(registers, block.kernel.geometry().threads()))
                .forget();
    }

    Lanes load(Buffer buffer, long[] indices, int[] active) {
        Cells source = cells(buffer);
        Access access = block.access(buffer, false);
        Lanes values = Lanes.defined(new long[active.length]);
        for (int lane = 0; lane < active.length; lane++) {
            if (isInBounds(access, indices[lane], active[lane])) {
                int position = source.position(indices[lane], active[lane]);
                boolean intact = source.tracked == null || track(source.tracked, position, access, active[lane]);
                values.bits()[lane] = source.bits(position);
                values.origins()[lane] = intact ? source.origin(position) : buffer;
            }
        }
        return values;
    }

    void store(Buffer buffer, long[] indices, Lanes values, int[] active) {
        Cells target = cells(buffer);
        Access access = block.access(buffer, true);
        for (int lane = 0; lane < active.length; lane++) {
            if (isInBounds(access, indices[lane], active[lane])) {
                int position = target.position(indices[lane], active[lane]);
                Buffer origin = values.origins()[lane];
                if (origin != null && buffer.kind() == Buffer.Kind.OUTPUT) {
                    block.reportUndefined(buffer, buffer.name() + "[" + position + "]", origin, active[lane]);
                    origin = null;
                }
                if (target.tracked != null) {
                    track(target.tracked, position, access, active[lane]);
                }
                target.set(position, values.bits()[lane], origin);
            }
        }
    }

    private Cells cells(Buffer buffer) {
        return Objects.requireNonNull((buffer.kind().isGlobal() ? block.run.global : cells).get(buffer));
    }

    /** Looks for races on one element, and says whether no other buffer has overwritten it. */
    private boolean track(Cells.Tracked tracked, int position, Access access, int thread) {
        boolean intact = true;
        int first = tracked.first() + position * tracked.width();
        for (int cell = first; cell < first + tracked.width(); cell++) {
            History history = tracked.history();
            History.Conflict conflict =
                    access.writes() ? history.write(cell, access, thread) : history.read(cell, access, thread);
            if (conflict != null) {
                block.report(
                        Finding.Kind.RACE, access.buffer().name(), thread, () -> describe(access, position, conflict));
            }
            Access written = history.lastWrite(cell);
            intact &= written == null || written.buffer().equals(access.buffer());
        }
        return intact;
    }

    private String describe(Access access, int position, History.Conflict conflict) {
        Access earlier = conflict.access();
        return "%s; thread %s of block %s %s %s at line %d, %s"
                .formatted(
                        describe(access, position),
                        block.coordinates(conflict.thread()),
                        earlier.block().coordinates,
                        earlier.writes() ? "wrote" : "read",
                        earlier.buffer().equals(access.buffer())
                                ? "it"
                                : "the same memory as " + earlier.buffer().name(),
                        earlier.line(),
                        conflict.reason());
    }

    private static String describe(Access access, long index) {
        return "a " + (access.writes() ? "store" : "load") + " of "
                + access.buffer().name() + "[" + index + "]";
    }

    void requireAligned(Buffer buffer, long[] indices, int width, int[] active) {
        for (int lane = 0; lane < active.length; lane++) {
            long index = indices[lane];
            if (index % width != 0) {
                block.report(
                        Finding.Kind.MISALIGNED,
                        buffer.name(),
                        active[lane],
                        () -> "an access of " + width + " elements starts at " + buffer.name() + "[" + index + "]");
            }
        }
    }

    private boolean isInBounds(Access access, long index, int thread) {
        Buffer buffer = access.buffer();
        if (index >= 0 && index < buffer.size()) {
            return true;
        }
        block.report(
                Finding.Kind.OUT_OF_BOUNDS,
                buffer.name(),
                thread,
                () -> describe(access, index) + ", which has " + buffer.size() + " elements");
        return false;
    }
}
