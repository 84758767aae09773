package dev.heddle.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.codegen.Program;
import dev.heddle.codegen.internal.kernel.Kernel;
import dev.heddle.ir.HeddleException;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CasesTest {
    /** Sizes that really need 64 bits are too large for a test, so the width is forced. */
    @Test
    void wideIndicesGiveTheSameResults() throws IOException {
        for (CaseFile file : CaseFile.all()) {
            if (file.name().matches("workloads.*|.*(overall-mean|first-maximum|crosswise).*")) {
                Program wide = file.programs()
                        .getFirst()
                        .rewritten(kernel -> new Kernel(
                                kernel.name(),
                                kernel.geometry(),
                                kernel.body(),
                                kernel.sizes(),
                                kernel.scalars(),
                                kernel.names(),
                                kernel.facts(),
                                true,
                                kernel.residentBlocks()));

                assertThat(wide.cuda()).contains("const long long");
                Runs.assertCorrect(wide, file.inputs(wide));
            }
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("dev.heddle.tests.CaseFile#all")
    void meetsItsExpectationsOnEveryBackend(CaseFile file) {
        try {
            for (Program program : file.programs()) {
                Runs.assertCorrect(program, file.inputs(program));
                assertThat(List.of(
                                "kernels=" + program.launches().size(),
                                "kernels<=" + Math.max(1, program.launches().size()),
                                "correct-or-refused"))
                        .containsAll(file.expectations());
            }
        } catch (HeddleException refusal) {
            assertThat(file.expectations().stream()
                            .map(outcome -> outcome.replace("correct-or-refused", "error=schedule")))
                    .as(refusal.getMessage())
                    .containsExactly("error=" + refusal.diagnostic().code());
        }
    }
}
