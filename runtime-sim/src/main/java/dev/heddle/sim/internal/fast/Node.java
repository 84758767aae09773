package dev.heddle.sim.internal.fast;

import com.palantir.javapoet.CodeBlock;
import dev.heddle.codegen.internal.kernel.Value;
import java.util.List;

/** One operation of a region, with its operands. Nodes are compared by identity. */
final class Node {
    /** Where a node is computed. */
    enum Place {
        /** Nowhere: it is a literal or a field. */
        INLINE,
        /** Once for a whole row. */
        UNIFORM,
        /** In a loop over lanes. */
        SCALAR,
        /** In a loop over vectors of lanes. */
        VECTOR
    }

    final int number;
    final Place place;

    /** What it computes or, if it is a store, the load that would read the element back. */
    final Value value;

    final boolean isStore;
    final List<Node> operands;

    Node(int number, Place place, Value value, boolean isStore, List<Node> operands) {
        this.number = number;
        this.place = place;
        this.value = value;
        this.isStore = isStore;
        this.operands = operands;
    }

    boolean isPerLane() {
        return place == Place.SCALAR || place == Place.VECTOR;
    }

    int cost() {
        return place == Place.VECTOR && value instanceof Value.Apply apply
                ? VectorJava.cost(apply.operator(), apply.operandType())
                : 1;
    }

    /** Its name, or its text if it is inline. */
    CodeBlock scalar() {
        if (value instanceof Value.Constant constant) {
            return ScalarJava.literal(constant.type(), constant.bits());
        }
        return CodeBlock.of("$L", value instanceof Value.Ref ref ? JavaNames.of(ref.name()) : "v" + number);
    }

    /** The Java that computes an operation or a conversion from the scalar names of the operands. */
    CodeBlock computeScalar() {
        List<CodeBlock> names = operands.stream().map(Node::scalar).toList();
        return value instanceof Value.Apply apply
                ? ScalarJava.apply(apply.operator(), apply.operandType(), names)
                : ScalarJava.convert(
                        operands.getFirst().value.type(), ((Value.Convert) value).target(), names.getFirst());
    }
}
