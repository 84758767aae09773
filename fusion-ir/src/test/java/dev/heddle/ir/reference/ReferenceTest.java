package dev.heddle.ir.reference;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.ir.DType;
import dev.heddle.ir.Fusion;
import dev.heddle.ir.Reduction;
import dev.heddle.ir.Tensor;
import dev.heddle.ir.TensorView;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReferenceTest {
    private final Fusion.Builder builder = Fusion.builder("f");
    private final TensorView x = builder.input("x", DType.F32, "M", "N");

    private static List<Comparison> compareWithOneChange(Reference reference, int position, float change) {
        Tensor expected = reference.outputs().getFirst();
        float[] values = expected.toFloatArray();
        values[position] += change;
        return reference.compare(List.of(Tensor.of(values, expected.shape())));
    }

    @Test
    void evaluatesBroadcastsViewsAndReductions() {
        Fusion fusion = builder.build(
                x.sub(x.reduce(Reduction.MAX, true, 1)).permute(1, 0),
                x.sum(0),
                x.prod(0, 1),
                x.gelu().min(1));

        List<Tensor> outputs = Reference.evaluate(fusion, List.of(Tensor.of(new float[] {1, 2, 3, 6, 5, 4}, 2, 3)))
                .outputs();

        assertThat(outputs.get(0).toFloatArray()).containsExactly(-2, 0, -1, -1, 0, -2);
        assertThat(outputs.get(1).toFloatArray()).containsExactly(7, 7, 7);
        assertThat(outputs.get(2).get()).isEqualTo(720);
        assertThat(outputs.get(3).get(0)).isBetween(0.841344, 0.841345);
    }

    @Test
    void oneLostElementOfALongSumFailsThoughTheCorrelationIsPerfect() {
        Reference reference = Reference.evaluate(
                builder.build(x.sum(1).named("s")), List.of(Tensor.random(DType.F32, 1, 100, 10_000)));

        assertThat(compareWithOneChange(reference, 42, 1e-3f)).allMatch(Comparison::passed);
        Comparison lost = compareWithOneChange(reference, 42, 0.2f).getFirst();
        assertThat(lost.mismatches()).isEqualTo(1);
        assertThat(lost.firstMismatch().orElseThrow()).startsWith("s[42] is ");
        assertThat(lost.correlation()).isGreaterThan(0.999_999);
    }

    @Test
    void exactOperationsHaveNoToleranceAndNanNeverPassesForANumber() {
        Reference reference =
                Reference.evaluate(builder.build(x.mul(2)), List.of(Tensor.of(new float[] {0.5f, 2}, 1, 2)));

        assertThat(compareWithOneChange(reference, 0, Math.ulp(1f))).noneMatch(Comparison::passed);
        assertThat(compareWithOneChange(reference, 1, Float.NaN)).noneMatch(Comparison::passed);
    }
}
