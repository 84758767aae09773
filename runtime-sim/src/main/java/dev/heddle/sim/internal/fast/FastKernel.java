package dev.heddle.sim.internal.fast;

import dev.heddle.codegen.internal.kernel.Kernel;
import dev.heddle.codegen.internal.kernel.Statement;
import dev.heddle.sim.CodePath;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** One kernel's two translations, and the choice between them. */
final class FastKernel {
    /** Vector code is slower than scalar code until the JIT has spent about this long on it. */
    private static final long WARM_UP_NANOS = 300_000_000;

    private final Kernel kernel;
    private final ClassCache classes;
    private final CodePath path;
    private final int rounds;
    private final int gangCapacity;
    private final AtomicLong nanosSpent = new AtomicLong();
    private final Map<Boolean, Supplier<BlockCode>> translations = new ConcurrentHashMap<>();

    FastKernel(Kernel kernel, ClassCache classes, CodePath path) {
        this.kernel = kernel;
        this.classes = classes;
        this.path = path;
        this.rounds = 1
                + (int) kernel.body().stream()
                        .filter(Statement.GridBarrier.class::isInstance)
                        .count();
        this.gangCapacity = Gang.of(kernel).capacity();
        translation(wantsVectors());
    }

    Kernel kernel() {
        return kernel;
    }

    int rounds() {
        return rounds;
    }

    int gangCapacity() {
        return gangCapacity;
    }

    boolean wantsVectors() {
        return path == CodePath.VECTOR || (path == CodePath.AUTO && nanosSpent.get() > WARM_UP_NANOS);
    }

    void ranFor(long nanos) {
        nanosSpent.addAndGet(nanos);
    }

    Supplier<BlockCode> translation(boolean vectors) {
        return translations.computeIfAbsent(vectors, _ -> classes.load(JavaKernel.source(kernel, vectors)));
    }
}
