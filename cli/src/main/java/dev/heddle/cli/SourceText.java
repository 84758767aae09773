package dev.heddle.cli;

import dev.heddle.ir.Diagnostic;
import dev.heddle.ir.HeddleException;
import dev.heddle.ir.Location;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The lines of a {@code .fusion} file, for showing diagnostics in. */
record SourceText(List<String> lines) {
    /** The steps of the automatic schedule stand in no text, so what goes wrong with them is laid at the fallback. */
    static Diagnostic inText(HeddleException refusal, Optional<Location> fallback) {
        Diagnostic found = refusal.diagnostic();
        return new Diagnostic(
                found.code(),
                found.message(),
                found.location()
                        .filter(place -> place.column() > 0)
                        .or(() -> fallback.filter(_ -> found.code() != Diagnostic.Code.DEVICE)));
    }

    static Diagnostic outOfMemory() {
        return Diagnostic.Code.LIMIT
                .error(
                        "this needs more than the JVM's %d MB of heap; use smaller sizes, or raise it as in HEDDLE_OPTS=-Xmx32g",
                        Runtime.getRuntime().maxMemory() >> 20)
                .diagnostic();
    }

    void print(Diagnostic diagnostic, PrintWriter err) {
        Optional<Location> location = diagnostic.location();
        err.println((location.isEmpty() ? "heddle: " : "") + harmless(diagnostic.toString()));
        location.filter(place -> place.line() <= lines.size()).ifPresent(place -> {
            String line = harmless(lines.get(place.line() - 1));
            err.println(line);
            err.println(line.replaceAll("[^\\t]", " ").substring(0, place.column() - 1) + "^");
        });
    }

    /** Control characters could drive the terminal. Tabs stay, so that a caret lines up. */
    static String harmless(String text) {
        return text.replaceAll("[\\p{Cc}&&[^\\t]]", "?");
    }

    /** The parts between separator lines. Each has blank lines for all above it, so that its line numbers stay. */
    List<String> parts() {
        List<String> parts = new ArrayList<>();
        int start = 0;
        for (int end = 0; end <= lines.size(); end++) {
            if (end == lines.size() || lines.get(end).strip().matches("#\\s*-{5,}")) {
                List<String> own = lines.subList(start, end);
                if (own.stream()
                        .anyMatch(line -> !line.isBlank() && !line.strip().startsWith("#"))) {
                    parts.add("\n".repeat(start) + String.join("\n", own));
                }
                start = end + 1;
            }
        }
        return parts.isEmpty() ? List.of("") : parts;
    }
}
