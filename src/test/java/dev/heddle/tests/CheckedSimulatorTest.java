package dev.heddle.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.codegen.Finding;
import dev.heddle.codegen.Program;
import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.codegen.internal.kernel.Guard;
import dev.heddle.codegen.internal.kernel.Statement;
import dev.heddle.codegen.internal.kernel.Statements;
import dev.heddle.codegen.internal.kernel.Value;
import dev.heddle.ir.DType;
import dev.heddle.ir.Tensor;
import dev.heddle.ir.internal.index.Index;
import dev.heddle.schedule.Schedule;
import dev.heddle.schedule.Target;
import dev.heddle.sim.Simulator;
import dev.heddle.sim.SimulatorOptions;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Plants one fault of each kind in a correct kernel. */
class CheckedSimulatorTest {
    private static final Schedule ROW_SUM = Runs.schedule("""
            fusion f(x: f32[M, N]) {
              y = sum(x, axes=[1])
              return y
            }
            schedule s {
              y.split(1, 32).axis(0).parallelize(BIDx).axis(2).parallelize(TIDx)
            }
            """);

    @Test
    void aCorrectKernelHasNoFindings() {
        assertThat(findings(List::of)).isEmpty();
    }

    @Test
    void aMissingBoundsGuardReadsPastTheInput() {
        List<Finding> findings = findings(statement -> statement instanceof Statement.If branch
                        && branch.guards().getFirst().kind() == Guard.Kind.BOUNDS
                ? branch.body()
                : List.of(statement));

        assertThat(findings)
                .containsExactly(new Finding(
                        Finding.Kind.OUT_OF_BOUNDS,
                        "f_0",
                        "x",
                        List.of(2L, 0L, 0L),
                        List.of(8L, 0L, 0L),
                        "a load of x[120], which has 120 elements"));
    }

    @Test
    void anAccumulatorThatIsNeverInitialisedIsUndefined() {
        List<Finding> findings = findings(
                statement -> statement instanceof Statement.Store store && store.value() instanceof Value.Constant
                        ? List.of()
                        : List.of(statement));

        assertThat(findings)
                .extracting(Finding::message)
                .containsExactly(
                        "an undefined value reaches y[0]; it comes from an element of `y` that was never written");
    }

    @Test
    void aStoreThatIsShiftedGoesOutOfBoundsAndLeavesAHole() {
        List<Finding> findings = findings(statement -> List.of(
                statement instanceof Statement.Store store
                                && store.buffer().name().equals("y")
                        ? new Statement.Store(store.buffer(), store.index().plus(1), store.value())
                        : statement));

        assertThat(findings)
                .extracting(Finding::message)
                .containsExactly("a store of y[3], which has 3 elements", "nothing wrote y[0]");
    }

    @Test
    void aWideAccessMustBeAligned() {
        List<Finding> findings = findings(statement -> {
            if (statement instanceof Statement.Store store
                    && store.buffer().name().equals("y")) {
                Buffer x = Buffer.of("x", DType.F32, Buffer.Kind.INPUT, 120, "");
                return List.of(statement, new Statement.Copy(store.buffer(), Index.ZERO, x, Index.ONE, 2));
            }
            return List.of(statement);
        });

        assertThat(findings).extracting(Finding::message).containsExactly("an access of 2 elements starts at x[1]");
    }

    private static List<Finding> findings(Function<Statement, List<Statement>> fault) {
        try (Simulator simulator = Simulator.checked(SimulatorOptions.defaults().collectFindings())) {
            return simulator
                    .compile(
                            ROW_SUM.fusion(),
                            signature -> Program.lower(ROW_SUM, Target.SM_90, signature)
                                    .rewritten(kernel -> kernel.withBody(Statements.rewrite(kernel.body(), fault))))
                    .run(Tensor.random(DType.F32, 1, 3, 40))
                    .findings();
        }
    }
}
