package dev.heddle.ir;

import dev.heddle.ir.Diagnostic.Code;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** A fusion's extent symbols, their defaults, and which of them its operations make equal. */
final class Symbols {
    /** Two extents that an operation needs to be equal. */
    record Equality(Extent first, Extent second, String reason, Location location) {}

    final Set<String> names = new LinkedHashSet<>();
    final Map<String, Long> defaults = new LinkedHashMap<>();
    final List<Equality> equalities = new ArrayList<>();
    private final Map<Extent, Extent> replacedBy = new HashMap<>();

    void declare(String name) {
        names.add(name);
    }

    boolean contains(String name) {
        return names.contains(name);
    }

    void setDefault(String name, long size) {
        if (!contains(name)) {
            throw Code.NAME.error("no input has the extent `%s`; declare the input before its default", name);
        }
        Extent.of(size);
        Long earlier = defaults.putIfAbsent(name, size);
        if (earlier != null && earlier != size) {
            throw Code.SHAPE.error("`%s` has two defaults, %d and %d; keep one", name, earlier, size);
        }
    }

    /** The one extent that stands for all that must equal {@code extent}: a number if there is one. */
    Extent canonical(Extent extent) {
        Extent current = extent;
        for (Extent next = replacedBy.get(current); next != null; next = replacedBy.get(current)) {
            current = next;
        }
        return current;
    }

    List<Extent> broadcast(Pointwise operator, List<TensorView> operands, Location location) {
        int rank = operands.stream().mapToInt(TensorView::rank).max().orElse(0);
        List<Extent> shape = new ArrayList<>(Collections.nCopies(rank, Extent.ONE));
        for (TensorView operand : operands) {
            for (int axis = rank - operand.rank(); axis < rank; axis++) {
                Extent known = shape.get(axis);
                Extent extent = operand.shape().get(axis - rank + operand.rank());
                if (extent.equals(Extent.ONE) || extent.equals(known)) {
                    continue;
                }
                if (!known.equals(Extent.ONE)) {
                    String all = operands.stream().map(view -> "`" + view + "`").collect(Collectors.joining(" and "));
                    equate(new Equality(
                            known, extent, "axis " + (axis - rank) + " of " + all + " in " + operator, location));
                }
                if (known.equals(Extent.ONE) || !extent.isSymbol()) {
                    shape.set(axis, extent);
                }
            }
        }
        return shape;
    }

    private void equate(Equality equality) {
        Extent first = canonical(equality.first());
        Extent second = canonical(equality.second());
        if (first.equals(second)) {
            return;
        }
        if (!first.isSymbol() && !second.isSymbol()) {
            throw Code.SHAPE.error(
                    "%s has extents %s and %s; they must be equal, or one must be written 1",
                    equality.reason(), first, second);
        }
        equalities.add(equality);
        if (second.isSymbol()) {
            replacedBy.put(second, first);
        } else {
            replacedBy.put(first, second);
        }
    }
}
