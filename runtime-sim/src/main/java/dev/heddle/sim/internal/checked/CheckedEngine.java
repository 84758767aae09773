package dev.heddle.sim.internal.checked;

import dev.heddle.codegen.Finding;
import dev.heddle.codegen.FindingsException;
import dev.heddle.codegen.Program;
import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.codegen.internal.kernel.Kernel;
import dev.heddle.codegen.internal.lower.GlobalBuffers;
import dev.heddle.sim.internal.BlockSequence;
import dev.heddle.sim.internal.Engine;
import dev.heddle.sim.internal.Memory;
import dev.heddle.sim.internal.Settings;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs a program's launches through the {@link Interpreter}, and then looks for outputs that nothing wrote. */
public final class CheckedEngine implements Engine {
    private final Settings settings;

    public CheckedEngine(Settings settings) {
        this.settings = settings;
    }

    @Override
    public Loaded load(Program program) {
        return memory -> () -> run(program, memory);
    }

    private List<Finding> run(Program program, Memory memory) {
        GlobalBuffers buffers = program.buffers();
        Map<Buffer, Cells> global = new HashMap<>();
        Stream.of(buffers.inputs().values(), buffers.outputs().values(), buffers.scratch())
                .flatMap(Collection::stream)
                .forEach(buffer -> global.put(buffer, new Cells(buffer, memory.array(buffer), 1)));
        Findings findings = new Findings();
        for (Kernel kernel : program.expandedKernels()) {
            Interpreter interpreter = new Interpreter(kernel, new CheckedMemory(kernel, global, findings), memory);
            BlockSequence blocks = new BlockSequence(kernel.geometry(), settings);
            for (long position = 0; position < blocks.count(); position++) {
                long block = blocks.blockAt(position);
                interpreter.runBlock(List.of((long) blocks.x(block), (long) blocks.y(block), (long) blocks.z(block)));
            }
        }
        for (Buffer output : buffers.outputs().values()) {
            findUnwritten(program, output, Objects.requireNonNull(global.get(output)), findings);
        }
        if (!settings.collects() && !findings.list().isEmpty()) {
            throw new FindingsException(findings.list());
        }
        return findings.list();
    }

    private static void findUnwritten(Program program, Buffer output, Cells cells, Findings findings) {
        IntStream.range(0, (int) output.size())
                .filter(position -> cells.origin(position) != null)
                .findFirst()
                .ifPresent(position -> {
                    String kernel = program.expandedKernels().stream()
                            .filter(candidate -> candidate.buffers().contains(output))
                            .map(Kernel::name)
                            .findFirst()
                            .orElse(program.fusion().name());
                    String message = "nothing wrote " + output.name() + "[" + position + "]";
                    Finding.Kind kind = Finding.Kind.UNWRITTEN_OUTPUT;
                    findings.add(
                            kind,
                            kernel,
                            output,
                            () -> new Finding(kind, kernel, output.name(), List.of(), List.of(), message));
                });
    }

    @Override
    public void close() {}
}
