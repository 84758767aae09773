package dev.heddle.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.codegen.Executable;
import dev.heddle.codegen.Program;
import dev.heddle.cuda.Cuda;
import dev.heddle.ir.HeddleException;
import dev.heddle.ir.Tensor;
import dev.heddle.ir.reference.Comparison;
import dev.heddle.ir.reference.Reference;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("gpu")
class GpuTest {
    @Test
    void theCasesAreRightAndRepeatable() throws IOException {
        try (Cuda device = openOrSkip()) {
            for (CaseFile file : CaseFile.all()) {
                if (!file.mustRun()) {
                    continue;
                }
                Program program = file.automatic(device.target());
                List<Tensor> inputs = file.inputs(program);
                Executable executable = device.compile(program.fusion());
                Supplier<List<Tensor>> run = () -> executable
                        .run(program.signature().sizes(), inputs.toArray(Tensor[]::new))
                        .outputs();
                List<Tensor> first = run.get();
                assertThat(Reference.evaluate(
                                        program.fusion(), program.signature().sizes(), inputs)
                                .compare(first))
                        .as("%s", file)
                        .allMatch(Comparison::passed);
                Stream.generate(run).limit(19).forEach(again -> Runs.assertSameBits(again, first));
            }
        }
    }

    private static Cuda openOrSkip() {
        try {
            return Cuda.open();
        } catch (HeddleException missing) {
            return Assumptions.abort(missing.getMessage());
        }
    }
}
