package dev.heddle.codegen.internal.passes;

import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.codegen.internal.kernel.Kernel;
import dev.heddle.codegen.internal.kernel.Statement;
import dev.heddle.codegen.internal.kernel.Statements;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Puts a barrier between a write to a block's memory and the next read of it, and between a read and the next write.
 * It runs while each {@code If} still holds the work of one tensor, so no barrier lands under a guard.
 */
final class BarrierInsertion {
    /** The buffers read and written in a stretch of code. */
    private record Accesses(Set<Buffer> read, Set<Buffer> written) {
        static Accesses none() {
            return new Accesses(new LinkedHashSet<>(), new LinkedHashSet<>());
        }

        void addAll(Accesses other) {
            read.addAll(other.read);
            written.addAll(other.written);
        }

        Optional<String> hazardBefore(Accesses next) {
            return written.stream()
                    .filter(next.read::contains)
                    .map(buffer -> "other threads read " + buffer.name())
                    .findFirst()
                    .or(() -> read.stream()
                            .filter(next.written::contains)
                            .map(buffer -> "other threads may still be reading " + buffer.name())
                            .findFirst());
        }
    }

    private BarrierInsertion() {}

    static Kernel run(Kernel kernel) {
        return kernel.geometry().threads() == 1 ? kernel : kernel.withBody(insert(kernel.body(), Accesses.none()));
    }

    /** @param pending the accesses since the last barrier, which this brings up to date */
    private static List<Statement> insert(List<Statement> statements, Accesses pending) {
        List<Statement> result = new ArrayList<>();
        for (Statement statement : statements) {
            separate(pending, accesses(List.of(statement)), result);
            if (statement instanceof Statement.For loop) {
                result.add(Statements.withBody(loop, insertInLoop(loop.body(), pending)));
            } else {
                result.add(statement);
                pending.addAll(accesses(List.of(statement)));
            }
        }
        return result;
    }

    private static List<Statement> insertInLoop(List<Statement> body, Accesses pending) {
        List<Statement> result = insert(body, pending);
        List<Statement> startOfNextTrip = result.stream()
                .takeWhile(statement -> !(statement instanceof Statement.Barrier))
                .toList();
        separate(pending, accesses(startOfNextTrip), result);
        return result;
    }

    private static void separate(Accesses pending, Accesses next, List<Statement> result) {
        pending.hazardBefore(next).ifPresent(reason -> {
            result.add(new Statement.Barrier(reason));
            pending.read().clear();
            pending.written().clear();
        });
    }

    private static Accesses accesses(List<Statement> statements) {
        Accesses accesses = Accesses.none();
        Statements.all(statements).forEach(statement -> {
            Statements.reads(statement).filter(BarrierInsertion::isPerBlock).forEach(accesses.read()::add);
            Statements.writes(statement).filter(BarrierInsertion::isPerBlock).forEach(accesses.written()::add);
        });
        return accesses;
    }

    private static boolean isPerBlock(Buffer buffer) {
        return buffer.kind() == Buffer.Kind.SHARED || buffer.kind() == Buffer.Kind.BLOCK_SCRATCH;
    }
}
