package dev.heddle.sim.internal.fast;

import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.codegen.internal.kernel.Kernel;
import dev.heddle.ir.Tensor;
import dev.heddle.sim.internal.BlockSequence;
import dev.heddle.sim.internal.Memory;
import dev.heddle.sim.internal.Settings;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RecursiveAction;
import java.util.concurrent.atomic.AtomicLong;

/** One launch on one call's memory. The caller and some helpers take runs of blocks until there are none left. */
final class BoundLaunch {
    /** Waking another thread takes about as long as this many elements do. */
    private static final long ELEMENTS_PER_WORKER = 1 << 15;

    /** Enough runs for each worker to even out their speeds, and few enough that they rarely meet at the counter. */
    private static final int RUNS_PER_WORKER = 16;

    private final FastKernel kernel;
    private final ForkJoinPool pool;
    private final BlockSequence blocks;
    private final Object[] buffers;
    private final long[] sizes;
    private final List<Tensor> scalars;
    private final long[] scalarBits;
    private final Worker[] workers;
    private final long runLength;
    private final AtomicLong next = new AtomicLong();
    private boolean vectors;

    BoundLaunch(FastKernel kernel, Memory memory, ForkJoinPool pool, Settings settings) {
        Kernel ir = kernel.kernel();
        List<Buffer> global = ir.buffers(Buffer.Kind::isGlobal);
        this.kernel = kernel;
        this.pool = pool;
        this.blocks = new BlockSequence(ir.geometry(), settings);
        this.buffers = global.stream().map(memory::array).toArray();
        this.sizes = ir.usedSizes().stream().mapToLong(ir::size).toArray();
        this.scalars = ir.scalars().stream()
                .map(scalar -> memory.scalar(scalar.name()))
                .toList();
        this.scalarBits = new long[scalars.size()];
        long worthwhile = 1 + global.stream().mapToLong(Buffer::size).sum() / ELEMENTS_PER_WORKER;
        this.workers = new Worker[(int) Math.min(Math.min(settings.threads(), worthwhile), blocks.count())];
        this.runLength = Math.ceilDiv(blocks.count(), (long) workers.length * RUNS_PER_WORKER);
        this.vectors = kernel.wantsVectors();
        Arrays.setAll(workers, _ -> newWorker());
    }

    private Worker newWorker() {
        BlockCode code = kernel.translation(vectors).get();
        code.bind(buffers, sizes);
        return new Worker(code);
    }

    void run() {
        if (kernel.wantsVectors() != vectors) {
            vectors = !vectors;
            Arrays.setAll(workers, _ -> newWorker());
        }
        for (int i = 0; i < scalarBits.length; i++) {
            scalarBits[i] = scalars.get(i).bits(0);
        }
        long start = System.nanoTime();
        next.set(0);
        for (int helper = 1; helper < workers.length; helper++) {
            workers[helper].reinitialize();
            pool.execute(workers[helper]);
        }
        workers[0].compute();
        for (int helper = 1; helper < workers.length; helper++) {
            workers[helper].join();
        }
        kernel.ranFor(System.nanoTime() - start);
    }

    @SuppressWarnings("serial") // Never serialised.
    private final class Worker extends RecursiveAction {
        private final BlockCode code;

        Worker(BlockCode code) {
            this.code = code;
        }

        @Override
        protected void compute() {
            code.setScalars(scalarBits);
            for (long first = next.getAndAdd(runLength); first < blocks.count(); first = next.getAndAdd(runLength)) {
                for (long position = first; position < Math.min(first + runLength, blocks.count()); position++) {
                    long block = blocks.blockAt(position);
                    code.run(blocks.x(block), blocks.y(block), blocks.z(block));
                }
            }
        }
    }
}
