package dev.heddle.sim.internal.checked;

import dev.heddle.codegen.internal.kernel.Buffer;

/** One execution of a load or a store, by any number of a block's threads. */
record Access(BlockClock block, int era, long time, int line, Buffer buffer, boolean writes) {}
