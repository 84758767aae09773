package dev.heddle.sim.internal;

import dev.heddle.codegen.Finding;
import dev.heddle.codegen.Program;
import java.util.List;
import java.util.function.Supplier;

/** One way to run a program. */
public interface Engine extends AutoCloseable {
    /** Does the work that depends on the program alone. What it returns is cached, and shared between threads. */
    Loaded load(Program program);

    @Override
    void close();

    interface Loaded {
        /** Something that runs the launches on this memory each time it is asked, and gives the findings. */
        Supplier<List<Finding>> bind(CallMemory memory);
    }
}
