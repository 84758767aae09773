package dev.heddle.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.ir.Fusion;
import dev.heddle.ir.HeddleException;
import dev.heddle.ir.Tensor;
import dev.heddle.ir.TensorView;
import dev.heddle.ir.reference.Reference;
import dev.heddle.schedule.Schedule;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class FusionFileTest {
    private static final String CLEAN = """
            fusion f(x: f32[M = 2, N], scale: f32) {
              y = -sum(x * scale - -1.5e-3, axes=[-1], keepdim=true) / N
              return y
            }
            schedule s(tile = 4) {
              y.split(0, tile * 2, inner=false).axis(0).parallelize(BIDx)
            }
            """;

    private static Schedule parse(String text) {
        return FusionFile.parse(text, "f.fusion").schedule("s");
    }

    static Stream<String> savedDifferently() {
        return Stream.of(
                "\uFEFF" + CLEAN,
                CLEAN.replace("\n", "\r\n"),
                CLEAN.replace("\n", "\r"),
                CLEAN.strip(),
                CLEAN.replace(" ", "\t"),
                CLEAN.replace("\n", " # \u884c \u2028 \"(\n\n"),
                CLEAN.replace("N\n", "N;\n").replace("return y", "return y,;"),
                CLEAN.replace("(x", "(\n  x").replace("true)", "true,\n)").replace(" {", "\n{"),
                CLEAN.replace("y =", "y: f32[M, 1] =").replace("split(0, tile", "split(axis=0, factor=tile"));
    }

    @ParameterizedTest
    @MethodSource("savedDifferently")
    void theWayThatAFileIsSavedMakesNoDifference(String text) {
        assertThat(parse(text)).isEqualTo(parse(CLEAN));
    }

    @Test
    void operatorsHaveTheUsualPrecedence() {
        Fusion fusion = FusionFile.parse("fusion f(a: i32[]) { y = 9 - a - 2 * -(a + 1) / 3; z = a; return y, z }", "f")
                .fusion();

        List<Tensor> outputs =
                Reference.evaluate(fusion, List.of(Tensor.of(new int[] {5}))).outputs();

        assertThat(outputs).extracting(Tensor::get).containsExactly(8.0, 5.0);
    }

    @Test
    void printingRoundTripsEveryKindOfLiteral() {
        Fusion fusion = FusionFile.parse("""
                fusion f(x: f64[N], i: i64[N], c: bool[N]) {
                  y = where(and(c, true), gelu(x * 1. + .5) - -0.0, maximum(nan, x) + -inf * x + 1e-300)
                  j = i + -9223372036854775808 + cast(N, i64)
                  return y, j
                }
                """, "f").fusion();

        Fusion again = FusionFile.parse(fusion.toString(), "printed").fusion();

        assertThat(again).isEqualTo(fusion);
        assertThat(again.tensors())
                .extracting(TensorView::name)
                .isEqualTo(fusion.tensors().stream().map(TensorView::name).toList());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            y = x +                     | 2:8: error[syntax]: expected an expression, but found the end of the line
            y = (x                      | 2:5: error[syntax]: this `(` is never closed
            y = x \u2212 1              | 2:7: error[syntax]: the character U+2212 (MINUS SIGN)
            y = x % 2                   | 2:7: error[syntax]: `%` cannot stand here
            y = x x                     | 2:7: error[syntax]: expected the end of the statement, but found `x`
            y = x.neg()                 | 2:7: error[syntax]: in a fusion, an operation is written as a call
            nan = x                     | 2:1: error[syntax]: expected a statement, as in y = neg(x) (`nan` is a reserved word)
            y = sum(axes=[0], x)        | 2:19: error[syntax]: an argument without a name cannot follow
            y = z                       | 2:5: error[name]: `z` is not defined
            x = neg(x)                  | 2:1: error[name]: `x` is already defined
            N = neg(x)                  | 2:1: error[name]: `N` is already defined
            y = negate(x)               | 2:5: error[name]: `negate` is no operation
            y = sum(x)                  | 2:5: error[name]: sum(x, axes, keepdim) needs the argument `axes`
            y = sum(x, axis=0)          | 2:12: error[name]: sum(x, axes, keepdim) has no argument `axis`
            y = neg(x, x)               | 2:12: error[name]: too many arguments for neg(x)
            y = neg(x, x=x)             | 2:12: error[name]: the argument `x` of neg(x) is given twice
            y, z = neg(x)               | 2:1: error[name]: this gives one result, but 2 are named
            y = x + i                   | 2:7: error[type]: add needs f32 for `i: i32[3]`, and types are never promoted; use cast(i, f32)
            y = i * 0.5                 | 2:7: error[type]: 0.5 is not a value of type i32
            y = i + 3000000000          | 2:7: error[type]: 3000000000 is not a value of type i32
            y = exp(i)                  | 2:5: error[type]: exp takes floats, but `i` is i32
            y = gelu(i)                 | 2:5: error[type]: gelu takes floats
            y = any(x, [0])             | 2:5: error[type]: any takes bool
            y = where(x, x, x)          | 2:5: error[type]: where needs bool for `x: f32[4, N]`
            y = sum(k, [])              | 2:5: error[type]: sum needs a tensor, but `k: f32` is a scalar
            y = k * 2                   | 3:8: error[type]: return needs a tensor
            y = cast(x, f8)             | 2:13: error[type]: `f8` is no element type
            y = sum(x, axes=0)          | 2:17: error[type]: `axes` is a list
            y = sum(x, [0], keepdim=1)  | 2:25: error[type]: `keepdim` is true or false
            y: i32[4, N] = x            | 2:4: error[type]: the stated type is not the inferred one
            y: f32[N, 4] = x            | 2:4: error[shape]: the stated shape [N, 4] is not the inferred one, `y: f32[4, N]`
            y = sum(x, [1]) + cast(i, f32) | 2:17: error[shape]: axis -1 of
            y = sum(x, [2])             | 2:5: error[axis]: axis 2 is out of range for `x: f32[4, N]`
            y = sum(x, [1, -1])         | 2:5: error[axis]: axis 1 of `x: f32[4, N]` is repeated
            y = permute(x, [0])         | 2:5: error[axis]: the order [0] is no permutation
            y: f32[4, N] @odd = x       | 2:15: error[layout]: `odd` is no layout
            y = matmul(x, x, 1)         | 2:18: error[type]: `transposeB` is true or false
            y = matmul(i, i)            | 2:5: error[shape]: matmul needs rank 2 or more
            y = reshape(i, [2, 2])      | 2:5: error[shape]: flattened, the reshape of `i: i32[3]` to [2, 2] has extents 3 and 4
            y = reshape(i, [2, -1])     | 2:5: error[shape]: 2 does not divide 3
            y = reshape(x, [-1, -1])    | 2:5: error[shape]: the shape [-1, -1] has more than one -1
            y = reshape(x, [(2*N+1)/2]) | 2:18: error[shape]: 2 does not divide N * 2 + 1
            y = argmax(x, 2)            | 2:5: error[axis]: axis 2 is out of range
            """)
    void aMistakeInAFusionIsRefusedWhereItStands(String statement, String expected) {
        String text = "fusion f(x: f32[4, N], i: i32[3], k: f32) {\n" + statement + "\nreturn y\n}";

        assertThatThrownBy(() -> FusionFile.parse(text, "f"))
                .isInstanceOf(HeddleException.class)
                .hasMessageStartingWith("f:" + expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            z.split(0, 2)                 | 3:1: error[name]: there is no tensor `z`
            y.tile(0, 2)                  | 3:3: error[name]: `tile` is no primitive
            y.split(0, n)                 | 3:12: error[name]: a whole number is needed here, and `n` is no parameter
            y.split(0, 2.5)               | 3:12: error[type]: a whole number is needed here
            y.split(0, 2).split(5, 2)     | 3:15: error[axis]: axis 5 is out of range
            y.split(0, 4 / 0)             | 3:3: error[schedule]: `4 / 0` has no value
            y.parallelize(BIDx)           | 3:3: error[name]: axis and parallelize go together
            y.axis(0)                     | 3:3: error[name]: axis and parallelize go together
            y.axis(0).parallelize(bidx)   | 3:23: error[name]: `bidx` is no binding; use one of BIDx
            p = y.split(0, 2)             | 3:1: error[name]: only cacheAfter, cacheBefore, cacheOperand, rFactor,
            k.computeAt(y, 0)             | 3:3: error[type]: `k` is a scalar
            y                             | 3:1: error[syntax]: a statement calls a primitive on a tensor
            y.storeIn(local)              | 3:11: error[name]: `local` is no memory; use one of registers shared global
            y.inlineMost()                | 3:3: error[name]: inlineMost works on the whole schedule
            simplify(1)                 | 3:10: error[name]: too many arguments for simplify()
            y.swizzle()                   | 3:3: error[name]: swizzle(vec, perPhase, maxPhase, order) needs the argument `vec`
            y.distribute([1])             | 3:14: error[layout]: a layout is written blocked(
            """)
    void aMistakeInAScheduleIsRefusedWhereItStands(String statement, String expected) {
        String text = "fusion f(x: f32[N], k: f32) { y = x * k; return y }\nschedule s {\n" + statement + "\n}";

        assertThatThrownBy(() -> parse(text))
                .isInstanceOf(HeddleException.class)
                .hasMessageStartingWith("f.fusion:" + expected);
    }

    @Test
    void deepNestingIsALimitButALongLineIsNot() {
        String start = "fusion f(x: f32[N]) { y = ";

        assertThatThrownBy(
                        () -> FusionFile.parse(start + "(".repeat(9000) + "x" + ")".repeat(9000) + "; return y }", "f"))
                .hasMessageContaining("error[limit]: expressions nest at most 200 deep");
        assertThat(FusionFile.parse(start + "x + ".repeat(9000) + "x; return y }", "f")
                        .fusion()
                        .tensors())
                .hasSize(9001);
    }

    @Test
    void damagedTextIsAcceptedOrRefusedButNeverCrashes() {
        Random random = new Random(1);
        int refusals = 0;
        for (int trial = 0; trial < 5000; trial++) {
            int start = random.nextInt(CLEAN.length());
            int from = random.nextInt(CLEAN.length());
            String patch = CLEAN.substring(from, Math.min(CLEAN.length(), from + random.nextInt(4)));
            try {
                parse(new StringBuilder(CLEAN)
                        .replace(start, start + random.nextInt(4), patch)
                        .toString());
            } catch (HeddleException refusal) {
                assertThat(refusal.diagnostic().location())
                        .as(refusal.getMessage())
                        .isPresent();
                refusals++;
            }
        }
        assertThat(refusals).isBetween(2500, 4999);
    }
}
