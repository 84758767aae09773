/** Timing and workloads that the benchmarks, the tuner and the command line share. Nothing here is promised to last. */
@NullMarked
package dev.heddle.benchmarks.internal;

import org.jspecify.annotations.NullMarked;
