package dev.heddle.schedule.internal;

import dev.heddle.schedule.Memory;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * What statements have settled about a stage, other than its loops.
 *
 * @param shared how many of the outermost loops it shares with other stages
 * @param named whether a statement names it, which keeps it from being folded into its consumers
 * @param placed whether it was moved into another stage's loops
 */
public record Marks(int shared, boolean named, boolean placed, Optional<Memory> memory, Layouts layouts) {
    static final Marks NONE = new Marks(0, false, false, Optional.empty(), Layouts.NONE);
    static final Marks NAMED = NONE.withName();

    Marks withName() {
        return new Marks(shared, true, placed, memory, layouts);
    }

    Marks sharing(int depth, boolean moved) {
        return new Marks(Math.max(shared, depth), named, placed || moved, memory, layouts);
    }

    Marks storedIn(Memory place) {
        return new Marks(shared, named, placed, Optional.of(place), layouts);
    }

    Marks laidOut(UnaryOperator<Layouts> change) {
        return new Marks(shared, named, placed, memory, change.apply(layouts));
    }

    /** What remains when the stage's computation, and with it its place in the loops, goes to another. */
    Marks unplaced() {
        return new Marks(0, true, false, memory, layouts);
    }
}
