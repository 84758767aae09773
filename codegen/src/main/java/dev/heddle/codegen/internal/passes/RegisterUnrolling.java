package dev.heddle.codegen.internal.passes;

import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.codegen.internal.kernel.Kernel;
import dev.heddle.codegen.internal.kernel.Statement;
import dev.heddle.codegen.internal.kernel.Statements;
import dev.heddle.schedule.ParallelType;
import java.util.List;

/** Unrolls loops that index registers. A GPU cannot index its registers, and would put the array in memory. */
final class RegisterUnrolling {
    private static final int MAX_COPIES = 256;

    private RegisterUnrolling() {}

    static Kernel run(Kernel kernel) {
        return kernel.withBody(Statements.rewrite(kernel.body(), statement -> {
            if (statement instanceof Statement.For loop
                    && loop.binding() == ParallelType.Serial
                    && loop.variable().extent().isConstant()
                    && indexesRegisters(loop)
                    && loop.variable().extent().constant() <= MAX_COPIES / copies(loop.body())) {
                return List.of(new Statement.For(loop.variable(), ParallelType.Unroll, loop.descending(), loop.body()));
            }
            return List.of(statement);
        }));
    }

    private static boolean indexesRegisters(Statement.For loop) {
        return Statements.all(loop.body())
                .flatMap(Statements::accesses)
                .anyMatch(access -> access.buffer().kind() == Buffer.Kind.REGISTERS
                        && access.index().uses(loop.variable()));
    }

    private static double copies(List<Statement> body) {
        return body.stream()
                .mapToDouble(statement -> copies(statement.body())
                        * (statement instanceof Statement.For loop && loop.binding() != ParallelType.Serial
                                ? (double) loop.variable().extent().constant()
                                : 1))
                .reduce(1, Math::max);
    }
}
