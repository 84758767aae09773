package dev.heddle.inspect;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Spells a graph for Graphviz, with a cluster for each kernel. */
final class DotPrinter {
    private DotPrinter() {}

    static String print(String name, TensorGraph graph) {
        List<String> lines = new ArrayList<>(List.of("digraph " + quoted(name) + " {", "  node [shape=box];"));
        nodes(graph, TensorGraph.INPUT).forEach(node -> lines.add("  " + node));
        for (int kernel = 0; kernel < graph.kernels().size(); kernel++) {
            lines.add("  subgraph cluster_" + kernel + " {");
            lines.add("    label=" + quoted(graph.kernels().get(kernel)) + ";");
            nodes(graph, kernel).forEach(node -> lines.add("    " + node));
            lines.add("  }");
        }
        graph.edges().forEach(edge -> lines.add("  n" + edge.from() + " -> n" + edge.to() + ";"));
        return String.join("\n", lines) + "\n}\n";
    }

    private static Stream<String> nodes(TensorGraph graph, int kernel) {
        return graph.nodes().stream()
                .filter(node -> node.kernel() == kernel)
                .map(node -> "n" + node.id() + " [label="
                        + quoted((node.name() + ": " + node.type() + "\n" + node.operation()).strip())
                        + (node.isOutput() ? ", peripheries=2" : "") + "];");
    }

    private static String quoted(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + '"';
    }
}
