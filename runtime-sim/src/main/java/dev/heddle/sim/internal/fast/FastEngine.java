package dev.heddle.sim.internal.fast;

import dev.heddle.codegen.Finding;
import dev.heddle.codegen.Program;
import dev.heddle.ir.Diagnostic;
import dev.heddle.sim.CodePath;
import dev.heddle.sim.internal.Engine;
import dev.heddle.sim.internal.Settings;
import java.util.List;
import java.util.concurrent.ForkJoinPool;

/** Owns the fast simulator's threads and compiled classes. */
public final class FastEngine implements Engine {
    private final Settings settings;
    private final CodePath path;
    private final ForkJoinPool pool;
    private final ClassCache classes = new ClassCache();

    public FastEngine(Settings settings) {
        boolean hasVectors = ModuleLayer.boot().findModule(VectorJava.MODULE).isPresent();
        if (settings.path() == CodePath.VECTOR && !hasVectors) {
            throw Diagnostic.Code.INPUT.error(
                    "the vector path needs the Vector API; start java with --add-modules %s", VectorJava.MODULE);
        }
        this.settings = settings;
        this.path = hasVectors ? settings.path() : CodePath.SCALAR;
        // The caller's thread works too.
        this.pool = new ForkJoinPool(Math.max(1, settings.threads() - 1));
    }

    @Override
    public Loaded load(Program program) {
        List<FastKernel> kernels = program.collectiveKernels().stream()
                .map(kernel -> new FastKernel(kernel, classes, path))
                .toList();
        return memory -> {
            List<BoundLaunch> launches = kernels.stream()
                    .map(kernel -> new BoundLaunch(kernel, memory, pool, settings))
                    .toList();
            return () -> run(launches);
        };
    }

    private List<Finding> run(List<BoundLaunch> launches) {
        if (pool.isShutdown()) {
            throw new IllegalStateException("this simulator is closed");
        }
        launches.forEach(BoundLaunch::run);
        return List.of();
    }

    @Override
    public void close() {
        pool.close();
        classes.clear();
    }
}
