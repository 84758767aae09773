package dev.heddle.sim.internal.checked;

import dev.heddle.codegen.internal.kernel.Guard;
import dev.heddle.codegen.internal.kernel.Kernel;
import dev.heddle.ir.internal.index.Atom;
import dev.heddle.ir.internal.index.Index;
import dev.heddle.ir.internal.index.Term;
import dev.heddle.schedule.ParallelType;
import dev.heddle.schedule.internal.plan.Geometry;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongBinaryOperator;
import java.util.stream.LongStream;

/** The values of one block's sizes and indices, and the evaluation of an {@link Index} in many threads at once. */
final class Indices {
    private final Map<String, Long> uniform;
    private final Map<String, long[]> perThread = new HashMap<>();
    private final int threads;

    Indices(Kernel kernel) {
        Geometry geometry = kernel.geometry();
        this.uniform = new HashMap<>(kernel.sizes());
        this.threads = geometry.threads();
        long step = 1;
        for (ParallelType dimension : ParallelType.THREADS) {
            long stride = step;
            perThread.put(
                    geometry.variable(dimension).name(),
                    LongStream.range(0, threads)
                            .map(thread -> thread / stride % geometry.size(dimension))
                            .toArray());
            step *= geometry.size(dimension);
        }
    }

    void set(String name, long value) {
        uniform.put(name, value);
    }

    void set(String name, long[] values, int[] active) {
        long[] all = perThread.computeIfAbsent(name, _ -> new long[threads]);
        for (int lane = 0; lane < active.length; lane++) {
            all[active[lane]] = values[lane];
        }
    }

    long[] evaluate(Index index, int[] active) {
        long[] total = new long[active.length];
        for (Term term : index.terms()) {
            long scale = term.coefficient();
            long[] varying = null;
            for (Atom atom : term.factors()) {
                Long same = uniform.get(name(atom));
                if (same != null) {
                    scale *= same;
                } else {
                    varying = varying == null ? evaluate(atom, active) : product(varying, evaluate(atom, active));
                }
            }
            for (int lane = 0; lane < total.length; lane++) {
                total[lane] += varying == null ? scale : scale * varying[lane];
            }
        }
        return total;
    }

    /** The threads in which a guard holds, of those that are active. */
    int[] passing(Guard.Less guard, int[] active) {
        long[] left = evaluate(guard.value(), active);
        long[] right = evaluate(guard.limit(), active);
        int[] passing = new int[active.length];
        int count = 0;
        for (int lane = 0; lane < active.length; lane++) {
            if (left[lane] < right[lane]) {
                passing[count++] = active[lane];
            }
        }
        return count == active.length ? active : Arrays.copyOf(passing, count);
    }

    private long[] evaluate(Atom atom, int[] active) {
        return switch (atom) {
            case Atom.Size _, Atom.Variable _ -> {
                long[] all = Objects.requireNonNull(perThread.get(name(atom)));
                long[] values = new long[active.length];
                Arrays.setAll(values, lane -> all[active[lane]]);
                yield values;
            }
            case Atom.Binary binary ->
                combine(evaluate(binary.left(), active), evaluate(binary.right(), active), binary::evaluate);
        };
    }

    private static String name(Atom atom) {
        return switch (atom) {
            case Atom.Size size -> size.name();
            case Atom.Variable variable -> variable.name();
            case Atom.Binary _ -> "";
        };
    }

    private static long[] product(long[] a, long[] b) {
        return combine(a, b, (x, y) -> x * y);
    }

    private static long[] combine(long[] a, long[] b, LongBinaryOperator operator) {
        Arrays.setAll(a, lane -> operator.applyAsLong(a[lane], b[lane]));
        return a;
    }
}
