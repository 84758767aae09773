package dev.heddle.cuda;

import dev.heddle.cuda.internal.ReadyProgram;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** A program bound to tensors on the device. It owns its scratch, so it is for one thread and one stream at a time. */
public final class DeviceCall implements AutoCloseable {
    private final ReadyProgram program;
    private final List<DeviceTensor> tensors;

    DeviceCall(ReadyProgram program, List<DeviceTensor> tensors) {
        this.program = program;
        this.tensors = tensors;
    }

    /** Queues the kernels, with the scalars' current values, and returns at once. */
    public void launch(CudaStream stream) {
        program.enqueue(ready(stream));
    }

    /** Runs the kernels, and gives the milliseconds between two events around them. */
    public double time(CudaStream stream) {
        return program.time(ready(stream));
    }

    /** Asking for an address throws if the tensor was closed. */
    private MemorySegment ready(CudaStream stream) {
        for (DeviceTensor tensor : tensors) {
            long _ = tensor.address();
        }
        return MemorySegment.ofAddress(stream.handle());
    }

    @Override
    public void close() {
        program.close();
    }
}
