package dev.heddle.cli;

import dev.heddle.ir.Diagnostic;
import dev.heddle.ir.HeddleException;
import dev.heddle.ir.Location;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** The lines of a {@code .fusion} file, for showing diagnostics in. */
record SourceText(List<String> lines) {
    /** Of a line, around the caret. A generated one can be megabytes long. */
    private static final int MOST_SHOWN = 320;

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

    void print(Diagnostic diagnostic, PrintWriter err) {
        Optional<Location> location = diagnostic.location();
        err.println((location.isEmpty() ? "heddle: " : "") + harmless(diagnostic.toString()));
        location.filter(place -> place.line() <= lines.size()).ifPresent(place -> {
            int skipped = Math.max(0, place.column() - 1 - MOST_SHOWN / 2);
            String line = harmless(lines.get(place.line() - 1))
                    .codePoints()
                    .skip(skipped)
                    .limit(MOST_SHOWN)
                    .mapToObj(Character::toString)
                    .collect(Collectors.joining());
            err.println(line);
            err.println(line.replaceAll("[^\\t]", " ").substring(0, place.column() - 1 - skipped) + "^");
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
