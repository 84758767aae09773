package dev.heddle.codegen.internal.cuda;

import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.codegen.internal.kernel.Kernel;
import dev.heddle.codegen.internal.kernel.SharedLayout;
import dev.heddle.codegen.internal.kernel.Value;
import dev.heddle.ir.DType;
import dev.heddle.ir.internal.Namespace;
import java.util.List;

/** What the host must know to launch one expanded kernel. The emitter and the export both follow it. */
public record CudaSignature(Kernel kernel) {
    /** More than this has to be dynamic shared memory, which the host opts in to. */
    private static final int STATIC_SHARED_BYTES = 48 * 1024;

    public String name() {
        return new CudaNames(new Namespace(_ -> false)).of(kernel.name());
    }

    /** The pointer arguments. The scalars follow, and then the extents. */
    public List<Buffer> pointers() {
        return kernel.buffers(Buffer.Kind::isGlobal);
    }

    public List<Value.Ref> scalars() {
        return kernel.usedScalars();
    }

    public List<String> extents() {
        return kernel.usedSizes().stream()
                .filter(size -> !size.startsWith("gridDim."))
                .toList();
    }

    public DType indexType() {
        return kernel.wide() ? DType.I64 : DType.I32;
    }

    /** The bytes of dynamic shared memory, which is 0 if everything fits the static kind. */
    public long dynamicSharedBytes() {
        long total = SharedLayout.of(kernel).bytes();
        return total > STATIC_SHARED_BYTES ? total : 0;
    }
}
