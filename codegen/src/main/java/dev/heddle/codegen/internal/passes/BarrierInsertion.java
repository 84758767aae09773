package dev.heddle.codegen.internal.passes;

import dev.heddle.codegen.internal.kernel.Kernel;
import dev.heddle.codegen.internal.kernel.Statement;
import dev.heddle.codegen.internal.kernel.Statements;
import java.util.ArrayList;
import java.util.List;

/**
 * Puts a barrier wherever one thread of a block could get ahead of another's access to the same memory. It runs while
 * each {@code If} still holds the work of one tensor, so no barrier lands under a guard.
 */
final class BarrierInsertion {
    private BarrierInsertion() {}

    static Kernel run(Kernel kernel) {
        return kernel.geometry().threads() == 1 ? kernel : kernel.withBody(insert(kernel.body(), new Accesses()));
    }

    /** Inserts them, and brings {@code pending}, the accesses since the last barrier, up to date. */
    private static List<Statement> insert(List<Statement> statements, Accesses pending) {
        List<Statement> result = new ArrayList<>();
        for (Statement statement : statements) {
            Accesses own = Accesses.within(List.of(statement));
            separate(pending, own, result);
            if (statement instanceof Statement.For loop) {
                result.add(Statements.withBody(loop, insertInLoop(loop.body(), pending)));
            } else {
                result.add(statement);
                pending.addAll(own);
            }
        }
        return result;
    }

    private static List<Statement> insertInLoop(List<Statement> body, Accesses pending) {
        List<Statement> result = insert(body, pending);
        List<Statement> startOfNextTrip = result.stream()
                .takeWhile(statement -> !(statement instanceof Statement.Barrier))
                .toList();
        separate(pending, Accesses.within(startOfNextTrip), result);
        return result;
    }

    private static void separate(Accesses pending, Accesses next, List<Statement> result) {
        pending.hazardBefore(next).ifPresent(reason -> {
            result.add(new Statement.Barrier(reason));
            pending.clear();
        });
    }
}
