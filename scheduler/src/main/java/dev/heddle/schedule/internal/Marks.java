package dev.heddle.schedule.internal;

import dev.heddle.schedule.Memory;
import java.util.Optional;

/**
 * What statements have settled about a stage, other than its loops.
 *
 * @param shared how many of the outermost loops it shares with other stages
 * @param named whether a statement names it, which keeps it from being folded into its consumers
 * @param placed whether it was moved into another stage's loops
 */
public record Marks(int shared, boolean named, boolean placed, Optional<Memory> memory) {
    static final Marks NONE = new Marks(0, false, false, Optional.empty());
    static final Marks NAMED = NONE.withName();

    Marks withName() {
        return new Marks(shared, true, placed, memory);
    }

    Marks sharing(int depth, boolean moved) {
        return new Marks(Math.max(shared, depth), named, placed || moved, memory);
    }

    Marks storedIn(Optional<Memory> place) {
        return new Marks(shared, named, placed, place);
    }
}
