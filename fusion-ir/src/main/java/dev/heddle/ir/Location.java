package dev.heddle.ir;

import dev.heddle.ir.internal.Internal;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A place in the user's Java or {@code .fusion} text.
 *
 * @param line counted from 1
 * @param column counted from 1, or 0 where it is not known
 */
public record Location(String file, int line, int column) {
    private static final List<String> OWN_PACKAGES = Stream.concat(
                    Stream.of("java."),
                    Stream.of("ir", "schedule", "codegen", "sim", "formats", "tune", "bench", "cuda", "inspect")
                            .map(name -> "dev.heddle." + name + "."))
            .toList();

    /** The nearest line on the call stack that is not Heddle's own. */
    @Internal
    public static Location ofCaller() {
        return StackWalker.getInstance()
                .walk(frames -> frames.filter(
                                frame -> OWN_PACKAGES.stream().noneMatch(frame.getClassName()::startsWith))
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
