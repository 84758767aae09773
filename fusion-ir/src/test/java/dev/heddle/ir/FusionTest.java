package dev.heddle.ir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;

class FusionTest {
    private final Fusion.Builder builder = Fusion.builder("f");
    private final TensorView x = builder.input("x", DType.F32, "M", "N");

    @Test
    void shapesBroadcastFromTheRight() {
        TensorView column = builder.input("column", DType.F32, "K", "1", "1");

        assertThat(x.add(column).shape()).hasToString("[K, M, N]");
        assertThat(x.add(builder.input("eight", DType.F32, "8")).shape()).hasToString("[M, 8]");
        assertThat(x.reduce(Reduction.MAX, true, -1).shape()).hasToString("[M, 1]");
        assertThat(x.broadcast(0, -1).permute(2, 0, 3, 1).shape()).hasToString("[N, 1, 1, M]");
        assertThat(x.lt(Literal.of(0)).dtype()).isEqualTo(DType.BOOL);
    }

    @Test
    void unnamedTensorsAreNamedAfterTheirStatement() {
        builder.defaultSize("M", 3);
        Fusion fusion = builder.build(x.add(1).add(0.5).gelu(true).named("y"));

        assertThat(fusion).hasToString("""
                fusion f(x: f32[M = 3, N]) {
                  y_add = add(x, 1)
                  y_add_2 = add(y_add, 0.5)
                  y = gelu(y_add_2, approximate=true)
                  return y
                }
                """);
        assertThat(fusion.tensors())
                .extracting(TensorView::name)
                .contains("y_tanh")
                .doesNotHaveDuplicates();
    }

    @Test
    void aBuiltFusionCannotChange() {
        builder.build(x);

        assertThatThrownBy(x::neg).hasMessageContaining("already built");
    }

    @Test
    void tensorsOfAnotherFusionAreRefused() {
        TensorView other = Fusion.builder("g").input("z", DType.F32, "N");

        assertThatThrownBy(() -> x.add(other))
                .hasMessageContaining("error[name]: `z: f32[N]` belongs to another fusion");
    }

    @Test
    void aNameIsAnIdentifier() {
        assertThatThrownBy(() -> x.neg().named("a*/b")).hasMessageContaining("error[name]: `a*/b` is not a name");
        assertThatThrownBy(() -> x.neg().named("inf")).hasMessageContaining("error[name]: `inf` is a reserved word");
    }

    @Test
    void argumentsBindSymbolsBeforeDefaultsDo() {
        TensorView bias = builder.input("bias", DType.F32, "K");
        Fusion fusion = builder.defaultSize("K", 9).defaultSize("M", 9).build(x.add(bias));

        assertThat(Signature.of(fusion, Map.of(), Map.of("x", Tensor.zeros(DType.F32, 2, 3)))
                        .sizes())
                .isEqualTo(Map.of("M", 2L, "N", 3L, "K", 3L));
        assertThat(Signature.of(fusion, Map.of()).sizes()).isEqualTo(Map.of("M", 9L, "N", 9L, "K", 9L));
    }
}
