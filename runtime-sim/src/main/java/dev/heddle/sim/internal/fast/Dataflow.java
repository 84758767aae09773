package dev.heddle.sim.internal.fast;

import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.codegen.internal.kernel.Statement;
import dev.heddle.codegen.internal.kernel.Value;
import dev.heddle.ir.internal.index.Index;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A region as a flat list of nodes, each placed where it is cheapest. */
final class Dataflow {
    /** The JIT gives up on vector loops much larger than this, and boxes every vector in them. */
    private static final int MAX_CHUNK_COST = 48;

    private final Region region;
    private final boolean vectors;
    private final Set<Buffer> written;
    private final List<Node> nodes = new ArrayList<>();
    private final Map<String, Node> named = new HashMap<>();

    /** The node that has the current value of an element, from an earlier load or store. */
    private final Map<Value.Load, Node> loaded = new HashMap<>();

    Dataflow(Region region, boolean vectors) {
        this.region = region;
        this.vectors = vectors;
        this.written = region.written();
        for (Statement statement : region.statements()) {
            if (statement instanceof Statement.Store(Buffer buffer, Index index, Value value)) {
                Value.Load element = new Value.Load(buffer, index);
                Node stored = flatten(value);
                add(accessPlace(element), element, true, List.of(stored));
                loaded.keySet().removeIf(other -> other.buffer().equals(buffer));
                loaded.put(element, stored);
            } else if (statement instanceof Statement.Let(String name, Value value)) {
                named.put(name, flatten(value));
            }
        }
    }

    List<Node> uniform() {
        return nodes.stream().filter(node -> node.place == Node.Place.UNIFORM).toList();
    }

    /** The per-lane nodes in order, cut wherever vector code meets scalar code or a loop would grow too large. */
    List<List<Node>> chunks() {
        List<List<Node>> chunks = new ArrayList<>();
        int cost = 0;
        for (Node node : nodes) {
            if (node.isPerLane()) {
                cost += node.cost();
                if (chunks.isEmpty() || chunks.getLast().getFirst().place != node.place || cost > MAX_CHUNK_COST) {
                    chunks.add(new ArrayList<>());
                    cost = node.cost();
                }
                chunks.getLast().add(node);
            }
        }
        return chunks;
    }

    private Node flatten(Value value) {
        List<Node> operands = value.operands().stream().map(this::flatten).toList();
        boolean uniform = operands.stream().noneMatch(Node::isPerLane);
        return switch (value) {
            case Value.Constant _ -> add(Node.Place.INLINE, value, false, operands);
            case Value.Ref ref ->
                named.computeIfAbsent(ref.name(), _ -> add(Node.Place.INLINE, value, false, operands));
            case Value.OfIndex(Index index) ->
                add(
                        region.stride(index).equals(Index.ZERO) ? Node.Place.UNIFORM : Node.Place.SCALAR,
                        value,
                        false,
                        operands);
            case Value.Load load ->
                loaded.computeIfAbsent(load, _ -> {
                    boolean same = region.stride(load.index()).equals(Index.ZERO) && !written.contains(load.buffer());
                    return add(same ? Node.Place.UNIFORM : accessPlace(load), value, false, operands);
                });
            case Value.Apply apply -> {
                Node.Place place = perLane(VectorJava.cost(apply.operator(), apply.operandType()) > 0);
                yield add(uniform ? Node.Place.UNIFORM : place, value, false, operands);
            }
            case Value.Convert _ -> add(uniform ? Node.Place.UNIFORM : Node.Place.SCALAR, value, false, operands);
            case Value.Shuffle _, Value.ArrivesLast _ ->
                throw new IllegalArgumentException("not in a collective kernel: " + value);
        };
    }

    /** Other strides go through a scalar loop, which beats the Vector API's gathers. */
    private Node.Place accessPlace(Value.Load access) {
        return perLane(VectorJava.holds(access.buffer().type())
                && region.stride(access.index()).equals(Index.ONE));
    }

    private Node.Place perLane(boolean hasVectorForm) {
        return vectors && hasVectorForm ? Node.Place.VECTOR : Node.Place.SCALAR;
    }

    private Node add(Node.Place place, Value value, boolean isStore, List<Node> operands) {
        Node node = new Node(nodes.size(), place, value, isStore, operands);
        nodes.add(node);
        return node;
    }
}
