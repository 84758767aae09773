/** The automatic scheduler. It reads the stages, and changes them through the public primitives alone. */
@NullMarked
package dev.heddle.schedule.internal.auto;

import org.jspecify.annotations.NullMarked;
