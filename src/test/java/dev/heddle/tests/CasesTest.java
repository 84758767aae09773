package dev.heddle.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.codegen.Program;
import dev.heddle.ir.HeddleException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CasesTest {
    @ParameterizedTest(name = "{0}")
    @MethodSource("dev.heddle.tests.CaseFile#all")
    void meetsItsExpectationsOnEveryBackend(CaseFile file) {
        try {
            for (Program program : file.programs()) {
                Runs.assertCorrect(program, file.inputs(program));
                assertThat(List.of("kernels=" + program.launches().size(), "correct-or-refused"))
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
