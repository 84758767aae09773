package dev.heddle.schedule.internal.auto;

import dev.heddle.schedule.Memory;
import dev.heddle.schedule.Stage;
import dev.heddle.schedule.internal.Axis;
import dev.heddle.schedule.internal.StageState;
import java.util.List;
import java.util.stream.Stream;

/** Stores a tile in shared memory so that a warp meets no bank conflict along a row or down a column. */
final class Swizzles {
    private static final int BANK_BYTES = 4;
    private static final int ALL_BANKS_BYTES = 32 * BANK_BYTES;

    private Swizzles() {}

    /** Whole words change places, and rows that lie side by side in the banks keep one phase. */
    static void apply(Stage stage, StageState state, Axis column, Axis row, int columns) {
        int bytes = state.dtype().bytes();
        int vec = Math.max(1, BANK_BYTES / bytes);
        List<Axis> own = state.domain().own();
        stage.storeIn(Memory.SHARED)
                .swizzle(
                        vec,
                        Math.max(1, ALL_BANKS_BYTES / (columns * bytes)),
                        columns / vec,
                        Stream.concat(Stream.of(column, row), own.reversed().stream())
                                .distinct()
                                .mapToInt(own::indexOf)
                                .toArray());
    }
}
