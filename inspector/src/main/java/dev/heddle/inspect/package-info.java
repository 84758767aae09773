/** Explains a program without a GPU: reasons, counters, advice and a report. Start at {@link dev.heddle.inspect.Inspection}. */
@NullMarked
package dev.heddle.inspect;

import org.jspecify.annotations.NullMarked;
