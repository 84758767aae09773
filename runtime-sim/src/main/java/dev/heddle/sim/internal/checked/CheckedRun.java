package dev.heddle.sim.internal.checked;

import dev.heddle.codegen.Program;
import dev.heddle.codegen.internal.cuda.CudaSource;
import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.codegen.internal.lower.GlobalBuffers;
import dev.heddle.ir.Layout;
import dev.heddle.ir.TensorView;
import dev.heddle.ir.internal.Storage;
import dev.heddle.ir.internal.Tiles;
import dev.heddle.sim.internal.CallMemory;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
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

    CheckedRun(Program program, CudaSource source, CallMemory arguments) {
        GlobalBuffers buffers = program.buffers();
        this.source = source;
        this.arguments = arguments;
        Stream.of(buffers.inputs().values(), buffers.outputs().values(), buffers.scratch())
                .flatMap(Collection::stream)
                .forEach(buffer -> global.put(buffer, Cells.global(buffer, arguments.array(buffer))));
        buffers.inputs().forEach((input, buffer) -> {
            if (input.layout() == Layout.TILED) {
                Objects.requireNonNull(global.get(buffer)).defineOnly(places(program, input));
            }
        });
    }

    /** The places in the buffer of a tiled or contiguous tensor that hold its elements. */
    static LongStream places(Program program, TensorView tensor) {
        long[] shape = program.signature().shape(tensor);
        return tensor.layout() == Layout.TILED
                ? new Tiles(shape).places(tensor.dtype(), Storage.count(shape))
                : LongStream.range(0, Storage.count(shape));
    }
}
