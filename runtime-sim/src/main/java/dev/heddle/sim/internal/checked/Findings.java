package dev.heddle.sim.internal.checked;

import dev.heddle.codegen.Finding;
import dev.heddle.codegen.internal.kernel.Buffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The findings of one run. A fault usually hits thousands of threads, so only the first of each kind and place stays. */
final class Findings {
    private record Place(Finding.Kind kind, String kernel, String buffer) {}

    private final Map<Place, Finding> first = new LinkedHashMap<>();

    void add(Finding.Kind kind, String kernel, Buffer buffer, Supplier<Finding> finding) {
        first.computeIfAbsent(new Place(kind, kernel, buffer.name()), _ -> finding.get());
    }

    List<Finding> list() {
        return List.copyOf(first.values());
    }
}
