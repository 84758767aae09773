package dev.heddle.codegen.internal.passes;

import dev.heddle.codegen.internal.kernel.Kernel;
import dev.heddle.codegen.internal.kernel.Statement;
import dev.heddle.codegen.internal.kernel.Statements;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Removes each barrier that the others make needless. Tensors and collectives each ask for their own, and often one
 * serves both, or the workspace that it protects is never used again.
 */
final class BarrierPruning {
    private final Set<Statement> removed = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Map<Statement, Accesses> accesses = new IdentityHashMap<>();

    private BarrierPruning() {}

    static Kernel run(Kernel kernel) {
        BarrierPruning pruning = new BarrierPruning();
        // Not always 0: a thread that takes its block's ticket needs no barrier after its own writes.
        int unavoidable = pruning.hazards(kernel.body(), new Accesses());
        for (Statement barrier : Statements.all(kernel.body())
                .filter(Statement.Barrier.class::isInstance)
                .toList()
                .reversed()) {
            pruning.removed.add(barrier);
            if (kernel.geometry().threads() > 1 && pruning.hazards(kernel.body(), new Accesses()) > unavoidable) {
                pruning.removed.remove(barrier);
            }
        }
        return kernel.withBody(Statements.rewrite(
                kernel.body(), statement -> pruning.removed.contains(statement) ? List.of() : List.of(statement)));
    }

    /** Counts the statements that could race with {@code pending}, which it brings up to date. */
    private int hazards(List<Statement> statements, Accesses pending) {
        int count = 0;
        for (Statement statement : statements) {
            if (statement instanceof Statement.GridBarrier
                    || (statement instanceof Statement.Barrier && !removed.contains(statement))) {
                pending.clear();
            }
            Accesses own = accesses.computeIfAbsent(statement, Accesses::of);
            count += pending.hazardBefore(own).isPresent() ? 1 : 0;
            pending.addAll(own);
            count += hazardsInside(statement, pending);
        }
        return count;
    }

    private int hazardsInside(Statement statement, Accesses pending) {
        if (statement.body().isEmpty()) {
            return 0;
        }
        Accesses before = new Accesses();
        before.addAll(pending);
        int count = hazards(statement.body(), pending);
        if (statement instanceof Statement.If) {
            pending.addAll(before);
            return count;
        }
        // A second trip starts from what the first leaves, and leaves the same.
        return pending.isSameAs(before) ? count : count + hazards(statement.body(), pending);
    }
}
