package dev.heddle.cuda.internal;

import dev.heddle.codegen.internal.cuda.CudaEmitter;
import dev.heddle.ir.Diagnostic;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** NVIDIA's compiler, which needs no GPU. */
public final class Nvrtc {
    /** A kernel's machine code, and the compiler's warnings. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Compiled(byte[] cubin, String log) {}

    private final Toolkit toolkit;
    private final Library library;

    public Nvrtc(Toolkit toolkit) {
        this.toolkit = toolkit;
        this.library = toolkit.compiler()
                .flatMap(path -> Library.open(path.toString()))
                .orElseThrow(() -> Diagnostic.Code.DEVICE.error(
                        "NVRTC was not found under %s; install the CUDA toolkit or conda-forge's cuda-nvrtc, and set CUDA_HOME to its folder",
                        toolkit.roots()));
    }

    public String version() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment numbers = arena.allocate(ValueLayout.JAVA_INT, 2);
            call(Symbol.COMPILER_VERSION, numbers, numbers.asSlice(Integer.BYTES));
            return numbers.getAtIndex(ValueLayout.JAVA_INT, 0) + "." + numbers.getAtIndex(ValueLayout.JAVA_INT, 1);
        }
    }

    /** The options that decide what comes out, for an architecture such as {@code sm_90}. */
    public static List<String> flags(String architecture) {
        return Stream.concat(CudaEmitter.FLAGS.stream(), Stream.of("--gpu-architecture=" + architecture))
                .toList();
    }

    public Compiled compile(String source, String architecture) {
        List<String> options = Stream.concat(
                        flags(architecture).stream(), source.contains("#include") ? includes() : Stream.empty())
                .toList();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment holder = arena.allocate(ValueLayout.ADDRESS);
            call(
                    Symbol.CREATE_PROGRAM,
                    holder,
                    arena.allocateFrom(source),
                    arena.allocateFrom("kernels.cu"),
                    0,
                    MemorySegment.NULL,
                    MemorySegment.NULL);
            try {
                MemorySegment program = holder.get(ValueLayout.ADDRESS, 0);
                MemorySegment pointers = arena.allocate(ValueLayout.ADDRESS, options.size());
                IntStream.range(0, options.size())
                        .forEach(i -> pointers.setAtIndex(ValueLayout.ADDRESS, i, arena.allocateFrom(options.get(i))));
                int status = library.call(Symbol.COMPILE, program, options.size(), pointers);
                String log = fetch(program, Symbol.LOG_SIZE, Symbol.LOG, arena).getString(0);
                if (status != Constant.NVRTC_SUCCESS.value()) {
                    throw Diagnostic.Code.DEVICE.error(
                            "NVRTC %s failed for %s with %s: %s",
                            version(), architecture, name(status), log.strip().replace('\n', ' '));
                }
                return new Compiled(
                        fetch(program, Symbol.CUBIN_SIZE, Symbol.CUBIN, arena).toArray(ValueLayout.JAVA_BYTE), log);
            } finally {
                call(Symbol.DESTROY_PROGRAM, holder);
            }
        }
    }

    /** From CUDA 13 on, the C++ library has a folder of its own. */
    private Stream<String> includes() {
        Path folder = toolkit.folderOf("cuda_fp16.h")
                .orElseThrow(() -> Diagnostic.Code.DEVICE.error(
                        "the CUDA headers were not found under %s; install the CUDA toolkit or conda-forge's cuda-cudart-dev, cuda-crt and cuda-cccl, and set CUDA_HOME to its folder",
                        toolkit.roots()));
        return Stream.of("-I" + folder, "-I" + folder.resolve("cccl"));
    }

    private MemorySegment fetch(MemorySegment program, Symbol size, Symbol content, Arena arena) {
        MemorySegment length = arena.allocate(ValueLayout.JAVA_LONG);
        call(size, program, length);
        MemorySegment bytes = arena.allocate(Math.max(1, length.get(ValueLayout.JAVA_LONG, 0)));
        call(content, program, bytes);
        return bytes;
    }

    private void call(Symbol symbol, Object... arguments) {
        int status = library.call(symbol, arguments);
        if (status != Constant.NVRTC_SUCCESS.value()) {
            throw Diagnostic.Code.DEVICE.error("%s failed with %s", symbol.function(), name(status));
        }
    }

    private static String name(int status) {
        return Stream.of(Constant.values())
                .filter(known -> known.name().startsWith("NVRTC") && known.value() == status)
                .map(Constant::name)
                .findFirst()
                .orElse("status " + status);
    }
}
