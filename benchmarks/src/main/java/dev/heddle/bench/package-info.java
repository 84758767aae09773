/** Compares schedules under JMH. Start at {@link dev.heddle.bench.Bench}. */
@NullMarked
package dev.heddle.bench;

import org.jspecify.annotations.NullMarked;
