package dev.heddle.sim.internal.checked;

import dev.heddle.codegen.Finding;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The findings of one run. A fault usually hits thousands of threads, so only the first of each kind and place stays. */
final class Findings {
    private static final int MOST = 100;

    private record Place(Finding.Kind kind, int line, String buffer) {}

    private final Map<Place, Finding> first = new LinkedHashMap<>();

    void add(Finding.Kind kind, int line, String buffer, Supplier<Finding> finding) {
        if (first.size() < MOST) {
            first.computeIfAbsent(new Place(kind, line, buffer), _ -> finding.get());
        }
    }

    List<Finding> list() {
        return List.copyOf(first.values());
    }
}
