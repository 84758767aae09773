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
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Small random graphs of pointwise operations, views and reductions. */
final class RandomFusion {
    private static final List<String> SYMBOLS = List.of("A", "B", "C");

    private final Random random;
    private final Fusion.Builder builder = Fusion.builder("random");
    private final List<TensorView> tensors = new ArrayList<>();

    private RandomFusion(Random random) {
        this.random = random;
    }

    static Fusion of(Random random) {
        return new RandomFusion(random).build();
    }

    static Map<String, Long> sizes(Fusion fusion, Random random) {
        long[] choices = {1, 2, 3, 4, 5, 7, 8, 9, 12, 16, 17, 32, 33};
        Map<String, Long> sizes = new TreeMap<>();
        fusion.symbols()
                .forEach(symbol ->
                        sizes.put(symbol, random.nextInt(40) == 0 ? 0 : choices[random.nextInt(choices.length)]));
        if (random.nextInt(8) == 0 && sizes.size() == 2) {
            sizes.put(fusion.symbols().get(random.nextInt(2)), 300L + random.nextInt(9));
        }
        return sizes;
    }

    private Fusion build() {
        DType type = List.of(DType.I32, DType.I32, DType.F32, DType.F32, DType.I64, DType.BF16)
                .get(random.nextInt(6));
        int rank = 1 + (random.nextInt(5) + 1) / 2;
        tensors.add(
                builder.input("x", type, SYMBOLS.subList(0, Math.min(rank, 3)).toArray(String[]::new)));
        if (random.nextBoolean()) {
            tensors.add(builder.input("v", type, SYMBOLS.get(random.nextInt(Math.min(rank, 3)))));
        }
        int inputs = tensors.size();
        for (int steps = 1 + random.nextInt(6); tensors.size() < inputs + steps; ) {
            next().ifPresent(tensor -> tensors.add(tensor.named("t" + tensors.size())));
        }
        Set<TensorView> outputs = new LinkedHashSet<>(List.of(tensors.getLast()));
        while (random.nextInt(3) == 0) {
            outputs.add(tensors.get(random.nextInt(tensors.size())));
        }
        return builder.build(outputs.toArray(TensorView[]::new));
    }

    private Optional<TensorView> next() {
        TensorView x = random.nextInt(3) > 0 ? tensors.getLast() : tensors.get(random.nextInt(tensors.size()));
        return switch (random.nextInt(10)) {
            case 0, 1 -> Optional.of(x.add(1 + random.nextInt(5)));
            case 2, 3, 4 -> combine(x, tensors.get(random.nextInt(tensors.size())));
            case 5 -> x.rank() < 2 ? Optional.empty() : Optional.of(x.permute(permutation(x.rank(), random)));
            case 6 -> x.rank() > 2 ? Optional.empty() : Optional.of(x.broadcast(random.nextInt(x.rank() + 1)));
            default -> {
                int[] axes = IntStream.range(0, x.rank())
                        .filter(_ -> random.nextBoolean())
                        .toArray();
                Reduction reduction = random.nextInt(4) == 0 ? Reduction.MAX : Reduction.SUM;
                yield axes.length == 0
                        ? Optional.empty()
                        : Optional.of(x.reduce(reduction, random.nextBoolean(), axes));
            }
        };
    }

    /** Only shapes that broadcast without making two symbols equal, so that any sizes will do. */
    private Optional<TensorView> combine(TensorView a, TensorView b) {
        for (int axis = 1; axis <= Math.min(a.rank(), b.rank()); axis++) {
            Extent first = a.shape().get(a.rank() - axis);
            Extent second = b.shape().get(b.rank() - axis);
            if (first.isSymbol() && second.isSymbol() && !first.equals(second)) {
                return Optional.empty();
            }
        }
        return Optional.of(random.nextBoolean() ? a.add(b) : a.sub(b));
    }

    static int[] permutation(int length, Random random) {
        List<Integer> order = IntStream.range(0, length).boxed().collect(Collectors.toCollection(ArrayList::new));
        Collections.shuffle(order, random);
        return order.stream().mapToInt(Integer::intValue).toArray();
    }
}
