package dev.heddle.benchmarks.internal;

import dev.heddle.ir.Fusion;
import dev.heddle.ir.Signature;
import dev.heddle.ir.Tensor;
import dev.heddle.ir.TensorView;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Fills in the inputs that a user did not give. */
public final class RandomInputs {
    private RandomInputs() {}

    public static List<Tensor> complete(Fusion fusion, Signature signature, Map<String, Tensor> given, long seed) {
        return fusion.inputs().stream()
                .map(input -> given.containsKey(input.name()) ? given.get(input.name()) : of(input, signature, seed))
                .toList();
    }

    /** It depends only on the seed and the input's name. */
    public static Tensor of(TensorView input, Signature signature, long seed) {
        Tensor drawn = Tensor.random(
                input.dtype(),
                new SplittableRandom(seed).nextLong() ^ input.name().hashCode(),
                signature.shape(input));
        return drawn.layout() == input.layout() ? drawn : drawn.toLayout(input.layout());
    }
}
