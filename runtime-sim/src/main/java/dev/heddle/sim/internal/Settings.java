package dev.heddle.sim.internal;

import dev.heddle.schedule.Target;
import dev.heddle.sim.BlockOrder;
import dev.heddle.sim.CodePath;
import dev.heddle.sim.SimulatorOptions;
import java.util.function.DoubleConsumer;

/** The values behind {@link SimulatorOptions}. */
public record Settings(
        Target target,
        int threads,
        BlockOrder order,
        long seed,
        CodePath path,
        boolean collects,
        boolean counts,
        DoubleConsumer progress) {
    /** Takes the share of one launch that is done, and passes on that of the whole run. */
    public DoubleConsumer progressOf(int launch, int launches) {
        return share -> progress.accept((launch + share) / launches);
    }
}
