package dev.heddle.sim.internal.checked;

import dev.heddle.codegen.internal.cuda.CudaSource;
import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.codegen.internal.lower.GlobalBuffers;
import dev.heddle.sim.internal.CallMemory;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** What all the blocks of one run have in common. */
final class CheckedRun {
    final CudaSource source;
    final CallMemory arguments;
    final Map<Buffer, Cells> global = new HashMap<>();
    final Map<BlockClock.Counter, Long> tickets = new HashMap<>();
    final Findings findings = new Findings();

    /** Counts launches and barriers across the grid. Whatever happened in an earlier era is ordered before this one. */
    int era;

    CheckedRun(GlobalBuffers buffers, CudaSource source, CallMemory arguments) {
        this.source = source;
        this.arguments = arguments;
        Stream.of(buffers.inputs().values(), buffers.outputs().values(), buffers.scratch())
                .flatMap(Collection::stream)
                .forEach(buffer -> global.put(buffer, Cells.global(buffer, arguments.array(buffer))));
    }
}
