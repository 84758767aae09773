package dev.heddle.tests;

import dev.heddle.ir.DType;
import dev.heddle.ir.Extent;
import dev.heddle.ir.Fusion;
import dev.heddle.ir.Reduction;
import dev.heddle.ir.TensorView;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Small random graphs: chains, diamonds, broadcasts, views, several reductions and several outputs. */
final class RandomFusion {
    private static final List<String> SYMBOLS = List.of("A", "B", "C");
    private static final List<DType> TYPES = List.of(
            DType.I32,
            DType.I32,
            DType.I32,
            DType.F32,
            DType.F32,
            DType.F32,
            DType.I64,
            DType.F64,
            DType.F16,
            DType.BF16);

    private final List<TensorView> tensors = new ArrayList<>();

    private RandomFusion() {}

    static Fusion of(Random random, List<Long> operations) {
        RandomFusion maker = new RandomFusion();
        Fusion.Builder builder = Fusion.builder("random");
        DType type = TYPES.get(random.nextInt(TYPES.size()));
        int rank = List.of(1, 2, 2, 2, 3, 3).get(random.nextInt(6));
        maker.tensors.add(builder.input("x", type, SYMBOLS.subList(0, rank).toArray(String[]::new)));
        if (random.nextBoolean()) {
            maker.tensors.addFirst(builder.input("v", type, SYMBOLS.get(random.nextInt(rank))));
        }
        Set<TensorView> outputs = new LinkedHashSet<>();
        for (long seed : operations) {
            Random own = Recipe.random(seed);
            if (own.nextInt(8) == 0) {
                outputs.add(maker.any(own));
            }
            TensorView x = own.nextInt(4) > 0 ? maker.tensors.getLast() : maker.any(own);
            maker.tensors.add(maker.next(x, own)
                    .orElseGet(() -> x.add(1 + own.nextInt(5)))
                    .named("t" + maker.tensors.size()));
        }
        outputs.add(maker.tensors.getLast());
        return builder.build(outputs.toArray(TensorView[]::new));
    }

    private TensorView any(Random random) {
        return tensors.get(random.nextInt(tensors.size()));
    }

    private Optional<TensorView> next(TensorView x, Random random) {
        int rank = x.rank();
        int choice = random.nextInt(20);
        if (choice < 6 || rank == 0) {
            return combine(x, any(random), random);
        }
        return switch (choice) {
            case 6 -> Optional.empty();
            case 7, 8 -> Optional.of(x.permute(permutation(rank, random)));
            case 9 -> rank > 2 ? Optional.empty() : Optional.of(x.broadcast(random.nextInt(rank + 1)));
            case 10, 11 -> Optional.of(x.reshape(regroup(x.shape(), random)));
            case 12 ->
                rank < 2
                        ? Optional.empty()
                        : Optional.of(
                                random.nextBoolean()
                                        ? x.matmul(x, true)
                                        : transposed(x).matmul(x));
            case 13 -> {
                int axis = random.nextInt(rank);
                yield Optional.of(
                        (random.nextBoolean() ? x.argmax(axis, random.nextBoolean()) : x.argmin(axis)).cast(x.dtype()));
            }
            default -> {
                int always = random.nextInt(rank);
                int[] axes = IntStream.range(0, rank)
                        .filter(axis -> axis == always || random.nextInt(4) == 0)
                        .toArray();
                Reduction reduction = List.of(Reduction.SUM, Reduction.SUM, Reduction.MAX, Reduction.MIN)
                        .get(random.nextInt(4));
                yield Optional.of(x.reduce(reduction, random.nextBoolean(), axes));
            }
        };
    }

    private static TensorView transposed(TensorView x) {
        return x.permute(IntStream.range(0, x.rank())
                .map(axis -> axis < x.rank() - 2 ? axis : 2 * x.rank() - 3 - axis)
                .toArray());
    }

    /** Another shape of the same size: the factors of this one, perhaps shuffled, and multiplied up in new runs. */
    private static List<Extent> regroup(List<Extent> shape, Random random) {
        List<Extent> factors = shape.stream()
                .flatMap(extent -> Pattern.compile(" \\* ").splitAsStream(extent.toString()))
                .map(Extent::of)
                .collect(Collectors.toCollection(ArrayList::new));
        if (random.nextInt(3) == 0) {
            Collections.shuffle(factors, random);
        }
        List<Extent> regrouped = new ArrayList<>();
        for (Extent factor : factors) {
            boolean joins = regrouped.size() == 3 || (!regrouped.isEmpty() && random.nextBoolean());
            regrouped.add(joins ? regrouped.removeLast().times(factor) : factor);
        }
        return regrouped;
    }

    /** Only shapes that broadcast without making two symbols equal, so that any sizes will do. */
    private static Optional<TensorView> combine(TensorView a, TensorView b, Random random) {
        for (int axis = 1; axis <= Math.min(a.rank(), b.rank()); axis++) {
            Extent first = a.shape().get(a.rank() - axis);
            Extent second = b.shape().get(b.rank() - axis);
            if (!first.isConstant() && !second.isConstant() && !first.equals(second)) {
                return Optional.empty();
            }
        }
        return Optional.of(random.nextBoolean() || a.equals(b) ? a.add(b) : a.sub(b));
    }

    static int[] permutation(int length, Random random) {
        List<Integer> order = IntStream.range(0, length).boxed().collect(Collectors.toCollection(ArrayList::new));
        Collections.shuffle(order, random);
        return order.stream().mapToInt(Integer::intValue).toArray();
    }
}
