package dev.heddle.ir;

import dev.heddle.ir.internal.Internal;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * A place in the user's Java or {@code .fusion} text.
 *
 * @param line counted from 1
 * @param column counted from 1, or 0 where it is not known
 */
public record Location(String file, int line, int column) {
    private static final Pattern HEDDLE =
            Pattern.compile("(dev\\.heddle\\.(ir|schedule|codegen|sim|formats|tune|bench|cuda|inspect)|java)\\..*");

    /** The nearest line on the call stack that is not Heddle's own. */
    @Internal
    public static Location ofCaller() {
        return StackWalker.getInstance()
                .walk(frames -> frames.filter(
                                frame -> !HEDDLE.matcher(frame.getClassName()).matches())
                        .findFirst())
                .map(frame -> new Location(
                        Objects.requireNonNullElse(frame.getFileName(), frame.getClassName()),
                        frame.getLineNumber(),
                        0))
                .orElse(new Location("(unknown)", 0, 0));
    }

    @Override
    public String toString() {
        return file + ":" + line + (column > 0 ? ":" + column : "");
    }
}
