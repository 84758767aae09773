package dev.heddle.sim.internal;

import dev.heddle.schedule.Target;
import dev.heddle.sim.BlockOrder;
import dev.heddle.sim.CodePath;
import dev.heddle.sim.SimulatorOptions;

/** The values behind {@link SimulatorOptions}. */
public record Settings(
        Target target, int threads, BlockOrder order, long seed, CodePath path, boolean collects, boolean counts) {}
