package dev.heddle.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.ir.DType;
import dev.heddle.ir.Fusion;
import dev.heddle.ir.Tensor;
import dev.heddle.ir.TensorView;
import dev.heddle.ir.reference.Reference;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FunctionsTest {
    private static final String FUNCTIONS = """
            function scaled(x: T[M, D], gain = 1 / D, axis = -1) {
              shifted: T[M, D] = x - max(x, [axis], keepdim=true)
              y = shifted * gain + cast(iota(D, i32), T)
              return y
            }
            function twice(x, y: f32[N]) {
              inner = scaled(x, gain=2)
              return inner, y, inner
            }
            """;

    private static Fusion parse(String statements) {
        return FusionFile.parse(FUNCTIONS + "fusion f(x: f32[A, 2], v: f32[2]) {\n" + statements + "\n}", "f")
                .fusion();
    }

    @Test
    void eachCallHasItsOwnTensorsWhichAScheduleCanName() {
        Fusion fusion =
                parse("first = scaled(x); second, same, again = twice(first, v); return first, second, same, again");

        List<Tensor> outputs = Reference.evaluate(
                        fusion, List.of(Tensor.of(new float[] {1, 5}, 1, 2), Tensor.of(new float[] {7, 8}, 2)))
                .outputs();

        assertThat(outputs)
                .extracting(Tensor::toFloatArray)
                .containsExactly(new float[] {-2, 1}, new float[] {-6, 1}, new float[] {7, 8}, new float[] {-6, 1});
        assertThat(fusion.tensors()).extracting(TensorView::name).contains("first_shifted", "second_inner_shifted");
        assertThat(FusionFile.parse(fusion.toString(), "printed").fusion()).isEqualTo(fusion);
    }

    @Test
    void aFunctionComesBeforeAnOperationAndItsKeywordIsStillAName() {
        Fusion fusion = FusionFile.parse(
                        "function exp(x) { y = exp(x) + 1; return y }\nfusion f(function: f32[]) { y = exp(function); return y }",
                        "f")
                .fusion();

        assertThat(Reference.evaluate(fusion, List.of(Tensor.zeros(DType.F32)))
                        .outputs()
                        .getFirst()
                        .get())
                .isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            y = scaled(v)              | 11:12: error[shape]: the parameter `x` of `scaled` has rank 2, but was given `v: f32[2]`
            y = scaled()               | 11:5: error[name]: scaled(x, gain, axis) needs the argument `x`
            y = scaled(x, axis=5)      | 2:26: error[axis]: axis 5 is out of range for `x: f32[A, 2]`, which has axes 0 to 1 (or -2 to -1) (in the call of `scaled` on line 11)
            y = twice(x, v)            | 11:1: error[name]: this gives 3 results, but 1 is named
            y, a, b = twice(x, v > 0)  | 11:20: error[type]: the parameter `y` of `twice` is a tensor of f32, but was given
            y = 1 < x < 2              | 11:11: error[syntax]: comparisons do not chain
            y = reshape(x, [A < 2])    | 11:17: error[type]: a whole number is needed here
            """)
    void aMistakeNamesTheCall(String statement, String expected) {
        assertThatThrownBy(() -> parse(statement + "\nreturn y")).hasMessageStartingWith("f:" + expected);
    }

    @Test
    void aFunctionSeesNeitherItselfNorItsCallersNames() {
        String fusion = "\nfusion f(x: f32[N]) { y = g(x); return y }";

        assertThatThrownBy(() -> FusionFile.parse("function g(a) { b = g(a); return b }" + fusion, "f"))
                .hasMessageContaining("cannot call itself");
        assertThatThrownBy(() -> FusionFile.parse("function g(a) { b = a / N; return b }" + fusion, "f"))
                .hasMessageContaining("`N` is not defined");
    }

    @Test
    void aLongChainOfFunctionsIsALimitAndNoOverflow() {
        String chain = IntStream.range(0, 2000)
                .mapToObj(i -> "function g%d(a) { b = g%d(a); return b }\n".formatted(i + 1, i))
                .collect(Collectors.joining());

        assertThatThrownBy(() -> FusionFile.parse(
                        "function g0(a) { return a }\n" + chain + "fusion f(x: f32[N]) { y = g2000(x); return y }",
                        "f"))
                .hasMessageContaining("error[limit]: calls nest at most");
    }
}
