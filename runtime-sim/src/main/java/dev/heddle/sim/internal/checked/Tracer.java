package dev.heddle.sim.internal.checked;

import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.codegen.internal.kernel.Kernel;
import java.util.function.IntToLongFunction;

/** Is told of each load and store of global and shared memory. */
@FunctionalInterface
public interface Tracer {
    /** One statement, in the active threads of a block. Each moves {@code width} neighbours, from its element on. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Access(
            Kernel kernel,
            Buffer buffer,
            boolean writes,
            int width,
            long block,
            int[] threads,
            IntToLongFunction element) {}

    void saw(Access access);
}
