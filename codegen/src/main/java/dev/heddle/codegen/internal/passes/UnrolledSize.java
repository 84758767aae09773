package dev.heddle.codegen.internal.passes;

import dev.heddle.codegen.internal.kernel.Kernel;
import dev.heddle.codegen.internal.kernel.Statement;
import dev.heddle.ir.Diagnostic;
import dev.heddle.schedule.ParallelType;
import java.util.List;

/** Refuses a kernel that would keep nvcc unrolling for hours. */
final class UnrolledSize {
    private static final int MOST_STATEMENTS = 1_000_000;

    private UnrolledSize() {}

    static void check(Kernel kernel) {
        if (of(kernel.body()) > MOST_STATEMENTS) {
            throw Diagnostic.Code.LIMIT.error(
                    "unrolled, `%s` would have more than %d statements; bind shorter axes to Unroll and Vectorize",
                    kernel.name(), MOST_STATEMENTS);
        }
    }

    private static double of(List<Statement> statements) {
        return statements.stream()
                .mapToDouble(statement -> 1
                        + of(statement.body())
                                * (statement instanceof Statement.For loop && loop.binding() != ParallelType.Serial
                                        ? (double) loop.variable().extent().constant()
                                        : 1))
                .sum();
    }
}
