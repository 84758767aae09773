package dev.heddle.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.heddle.codegen.Counters;
import dev.heddle.codegen.KernelCounters;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** The counters of a run, for people or as JSON. */
final class CounterReport {
    private CounterReport() {}

    /** The kernel's totals, and then each statement that counted anything. */
    static List<String> lines(KernelCounters kernel) {
        List<String> lines = new ArrayList<>();
        lines.add(String.format(
                Locale.ROOT,
                "%s: occupancy at most %.0f%%, %s",
                kernel.launch().kernel(),
                100 * kernel.occupancy(),
                text(kernel.total())));
        kernel.byLine().forEach((line, counters) -> lines.add("  line " + line + ": " + text(counters)));
        return lines;
    }

    static void write(JsonGenerator json, List<KernelCounters> kernels) throws IOException {
        json.writeArrayFieldStart("counters");
        for (KernelCounters kernel : kernels) {
            json.writeStartObject();
            json.writeStringField("kernel", kernel.launch().kernel());
            json.writeNumberField("occupancy", kernel.occupancy());
            write(json, "total", kernel.total());
            writeEach(json, "byLine", kernel.byLine());
            writeEach(json, "byBuffer", kernel.byBuffer());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static void writeEach(JsonGenerator json, String field, Map<?, Counters> each) throws IOException {
        json.writeObjectFieldStart(field);
        for (Map.Entry<?, Counters> entry : each.entrySet()) {
            write(json, entry.getKey().toString(), entry.getValue());
        }
        json.writeEndObject();
    }

    private static void write(JsonGenerator json, String field, Counters counters) throws IOException {
        json.writeObjectFieldStart(field);
        for (Map.Entry<String, Long> count : named(counters)) {
            json.writeNumberField(count.getKey(), count.getValue());
        }
        json.writeEndObject();
    }

    private static String text(Counters counters) {
        return named(counters).stream()
                .filter(count -> count.getValue() > 0)
                .map(count -> count.getKey() + " " + count.getValue())
                .collect(Collectors.joining(", "));
    }

    private static List<Map.Entry<String, Long>> named(Counters counters) {
        return List.of(
                Map.entry("bytes", counters.bytes()),
                Map.entry("sectors", counters.sectors()),
                Map.entry("accesses", counters.accesses()),
                Map.entry("bankConflicts", counters.bankConflicts()),
                Map.entry("branches", counters.branches()),
                Map.entry("divergentBranches", counters.divergentBranches()),
                Map.entry("barriers", counters.barriers()),
                Map.entry("operations", counters.operations()));
    }
}
