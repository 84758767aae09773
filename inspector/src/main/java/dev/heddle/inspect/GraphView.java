package dev.heddle.inspect;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.elk.core.RecursiveGraphLayoutEngine;
import org.eclipse.elk.core.math.ElkPadding;
import org.eclipse.elk.core.options.CoreOptions;
import org.eclipse.elk.core.options.Direction;
import org.eclipse.elk.core.options.HierarchyHandling;
import org.eclipse.elk.core.util.BasicProgressMonitor;
import org.eclipse.elk.core.util.ElkUtil;
import org.eclipse.elk.graph.ElkEdge;
import org.eclipse.elk.graph.ElkNode;
import org.eclipse.elk.graph.util.ElkGraphUtil;

/** The graph, laid out from top to bottom by ELK, in pixels. */
record GraphView(int width, int height, List<Frame> frames, List<Box> boxes, List<String> paths) {
    private static final double LETTER = 6.7;
    private static final int PADDING = 18;

    record Frame(int x, int y, int width, int height, String name, int kernel) {}

    record Box(int x, int y, int width, int height, TensorGraph.Node node) {
        String hosts() {
            return String.join(" ", node.hosts());
        }

        boolean isInput() {
            return node.kernel() == TensorGraph.INPUT;
        }
    }

    static GraphView of(TensorGraph graph) {

        ElkNode root = ElkGraphUtil.createGraph();
        root.setProperty(CoreOptions.HIERARCHY_HANDLING, HierarchyHandling.INCLUDE_CHILDREN);
        List<ElkNode> kernels = graph.kernels().stream()
                .map(name -> {
                    ElkNode frame = ElkGraphUtil.createNode(root);
                    frame.setProperty(CoreOptions.PADDING, new ElkPadding(28, 12, 12, 12));
                    return frame;
                })
                .toList();
        Stream.concat(Stream.of(root), kernels.stream())
                .forEach(parent -> parent.setProperty(CoreOptions.DIRECTION, Direction.DOWN)
                        .setProperty(CoreOptions.SPACING_NODE_NODE, 12.0));
        List<ElkNode> boxes = graph.nodes().stream()
                .map(node -> {
                    boolean isInput = node.kernel() == TensorGraph.INPUT;
                    ElkNode box = ElkGraphUtil.createNode(isInput ? root : kernels.get(node.kernel()));
                    box.setDimensions(
                            PADDING
                                    + LETTER
                                            * Stream.of(
                                                            node.name() + " ",
                                                            node.type(),
                                                            node.operation(),
                                                            isInput
                                                                    ? ""
                                                                    : graph.kernels()
                                                                            .get(node.kernel()))
                                                    .mapToInt(String::length)
                                                    .max()
                                                    .orElseThrow(),
                            isInput ? 40 : 54);
                    return box;
                })
                .toList();
        List<ElkEdge> edges = graph.edges().stream()
                .map(edge -> ElkGraphUtil.createSimpleEdge(boxes.get(edge.from()), boxes.get(edge.to())))
                .toList();
        new RecursiveGraphLayoutEngine().layout(root, new BasicProgressMonitor());
        return new GraphView(
                (int) root.getWidth(),
                (int) root.getHeight(),
                IntStream.range(0, kernels.size())
                        .mapToObj(i -> new Frame(
                                x(kernels.get(i)),
                                y(kernels.get(i)),
                                (int) kernels.get(i).getWidth(),
                                (int) kernels.get(i).getHeight(),
                                graph.kernels().get(i),
                                i))
                        .toList(),
                IntStream.range(0, boxes.size())
                        .mapToObj(i -> new Box(
                                x(boxes.get(i)),
                                y(boxes.get(i)),
                                (int) boxes.get(i).getWidth(),
                                (int) boxes.get(i).getHeight(),
                                graph.nodes().get(i)))
                        .toList(),
                edges.stream().map(GraphView::path).toList());
    }

    private static String path(ElkEdge edge) {
        ElkNode frame = edge.getContainingNode();
        return ElkUtil.createVectorChain(edge.getSections().getFirst()).stream()
                .map(point -> (x(frame) + Math.round(point.x)) + " " + (y(frame) + Math.round(point.y)))
                .collect(Collectors.joining("L", "M", ""));
    }

    private static int x(ElkNode node) {
        return node.getParent() == null ? 0 : x(node.getParent()) + (int) Math.round(node.getX());
    }

    private static int y(ElkNode node) {
        return node.getParent() == null ? 0 : y(node.getParent()) + (int) Math.round(node.getY());
    }
}
