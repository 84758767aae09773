package dev.heddle.benchmarks.internal;

import dev.heddle.ir.Fusion;
import dev.heddle.ir.Signature;
import dev.heddle.ir.Tensor;
import dev.heddle.ir.TensorView;
import dev.heddle.ir.internal.Operation;
import dev.heddle.ir.internal.Storage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Fills in the inputs that a user did not give. Each one's seed depends only on the given seed and its name. */
public final class RandomInputs {
    private RandomInputs() {}

    public static List<Tensor> complete(Fusion fusion, Signature signature, Map<String, Tensor> given, long seed) {
        Map<TensorView, Long> bounds = indexBounds(fusion, signature);
        return fusion.inputs().stream()
                .map(input -> given.containsKey(input.name())
                        ? given.get(input.name())
                        : draw(input, signature.shape(input), bounds.getOrDefault(input, 0L), seed))
                .toList();
    }

    public static Tensor scalar(TensorView input, long seed) {
        return draw(input, new long[0], 0, seed);
    }

    /** A bound of 0 says that the values are no indices. */
    private static Tensor draw(TensorView input, long[] shape, long bound, long seed) {
        long own = new SplittableRandom(seed).nextLong() ^ input.name().hashCode();
        Tensor drawn = bound > 0 && input.dtype().isInteger()
                ? indices(shape, bound, own).cast(input.dtype())
                : Tensor.random(input.dtype(), own, shape);
        return drawn.layout() == input.layout() ? drawn : drawn.toLayout(input.layout());
    }

    private static Tensor indices(long[] shape, long bound, long seed) {
        return Tensor.of(
                new SplittableRandom(seed)
                        .longs(Storage.count(shape), 0, Math.min(bound, Integer.MAX_VALUE))
                        .toArray(),
                shape);
    }

    /** The shortest axis that each tensor's values index. Made-up indices outside it would be reported as findings. */
    private static Map<TensorView, Long> indexBounds(Fusion fusion, Signature signature) {
        Map<TensorView, Long> bounds = new HashMap<>();
        for (TensorView tensor : fusion.tensors().reversed()) {
            if (tensor.operation() instanceof Operation.Take take) {
                bounds.merge(take.indices(), signature.shape(take.operand())[take.axis()], Math::min);
            }
            Long bound = bounds.get(tensor);
            if (bound != null) {
                sources(tensor.operation()).forEach(source -> bounds.merge(source, bound, Math::min));
            }
        }
        return bounds;
    }

    /** The tensors whose values an operation passes on unchanged. */
    private static List<TensorView> sources(Operation operation) {
        return switch (operation) {
            case Operation.Take take -> List.of(take.operand());
            case Operation.Cast _,
                    Operation.Full _,
                    Operation.View _,
                    Operation.Reshape _,
                    Operation.Slice _,
                    Operation.Pad _,
                    Operation.Concat _,
                    Operation.Join _,
                    Operation.Unjoin _ -> operation.tensors();
            case Operation.Input _,
                    Operation.Iota _,
                    Operation.Apply _,
                    Operation.Inline _,
                    Operation.Reduce _,
                    Operation.Search _,
                    Operation.Matmul _,
                    Operation.Combine _,
                    Operation.Scan _,
                    Operation.Sibling _ -> List.of();
        };
    }
}
