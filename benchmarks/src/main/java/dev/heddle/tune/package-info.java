/** Searches for a better schedule than the automatic one. Start at {@link dev.heddle.tune.Tuner}. */
@NullMarked
package dev.heddle.tune;

import org.jspecify.annotations.NullMarked;
