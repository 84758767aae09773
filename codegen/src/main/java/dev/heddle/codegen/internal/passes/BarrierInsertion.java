package dev.heddle.codegen.internal.passes;

import dev.heddle.codegen.internal.kernel.Kernel;
import dev.heddle.codegen.internal.kernel.Statement;
import dev.heddle.codegen.internal.kernel.Statements;
import dev.heddle.codegen.internal.kernel.Value;
import dev.heddle.ir.internal.index.Atom;
import dev.heddle.ir.internal.index.Index;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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
        for (List<Statement> unit : units(statements)) {
            Accesses own = Accesses.within(unit);
            separate(pending, own, result);
            if (unit.getFirst() instanceof Statement.For loop) {
                result.add(Statements.withBody(loop, insertInLoop(loop.body(), pending)));
            } else {
                result.addAll(unit);
                pending.addAll(own);
            }
        }
        return result;
    }

    /** Single statements, except that a named value stays together with all that use it. */
    private static List<List<Statement>> units(List<Statement> statements) {
        List<List<Statement>> units = new ArrayList<>();
        Set<String> awaited = new HashSet<>();
        Set<String> named = statements.stream()
                .flatMap(statement -> statement instanceof Statement.Let let ? Stream.of(let.name()) : Stream.empty())
                .collect(Collectors.toSet());
        for (Statement statement : statements.reversed()) {
            if (awaited.isEmpty()) {
                units.add(new ArrayList<>());
            }
            units.getLast().add(statement);
            if (statement instanceof Statement.Let let) {
                awaited.remove(let.name());
            }
            Statements.values(statement).forEach(value -> {
                if (value instanceof Value.Ref ref && named.contains(ref.name())) {
                    awaited.add(ref.name());
                }
            });
            Statements.indices(statement).flatMap(Index::atoms).forEach(atom -> {
                if (atom instanceof Atom.Variable position && named.contains(position.name())) {
                    awaited.add(position.name());
                }
            });
        }
        return units.reversed().stream().map(List::reversed).toList();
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
