package dev.heddle.sim.internal;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.heddle.codegen.Executable;
import dev.heddle.codegen.Program;
import dev.heddle.codegen.Result;
import dev.heddle.ir.Diagnostic;
import dev.heddle.ir.Fusion;
import dev.heddle.ir.Layout;
import dev.heddle.ir.Signature;
import dev.heddle.ir.Tensor;
import dev.heddle.ir.TensorView;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** Checks a call's arguments, and keeps the programs for the sizes seen most recently. */
public final class SimulatedExecutable implements Executable {
    private static final int CACHED_SIGNATURES = 256;

    private record Entry(Program program, Engine.Loaded loaded) {}

    private final Fusion fusion;
    private final LoadingCache<Signature, Entry> entries;

    public SimulatedExecutable(Fusion fusion, Function<Signature, Program> lowering, Engine engine) {
        this.fusion = fusion;
        this.entries = Caffeine.newBuilder()
                .maximumSize(CACHED_SIGNATURES)
                .executor(Runnable::run)
                .build(signature -> {
                    Program program = lowering.apply(signature);
                    return new Entry(program, engine.load(program));
                });
    }

    @Override
    public Result run(Map<String, Long> sizes, Tensor... inputs) {
        Signature signature = Signature.of(fusion, sizes, List.of(inputs));
        return bind(
                        signature,
                        List.of(inputs),
                        fusion.outputs().stream().map(signature::allocate).toList())
                .run();
    }

    @Override
    public Call bind(Map<String, Long> sizes, List<Tensor> inputs, List<Tensor> outputs) {
        Signature signature = Signature.of(fusion, sizes, inputs);
        checkOutputs(signature, inputs, outputs);
        return bind(signature, inputs, outputs);
    }

    private Call bind(Signature signature, List<Tensor> inputs, List<Tensor> outputs) {
        Entry entry = entries.get(signature);
        List<Tensor> written = new ArrayList<>();
        List<Runnable> copies = new ArrayList<>();
        for (Tensor output : outputs) {
            boolean direct =
                    output.layout() == Layout.TILED || output.elements().isPlain();
            Tensor target = direct ? output : Tensor.zeros(output.dtype(), output.shape());
            written.add(target);
            if (!direct) {
                copies.add(() -> output.elements().fill(target::bits));
            }
        }
        Supplier<Engine.Observations> launches = entry.loaded().bind(new CallMemory(entry.program(), inputs, written));
        Result clean = new Result(fusion, outputs, List.of(), List.of());
        return () -> {
            Engine.Observations seen = launches.get();
            copies.forEach(Runnable::run);
            return seen.equals(Engine.Observations.NONE)
                    ? clean
                    : new Result(fusion, clean.outputs(), seen.findings(), seen.counters());
        };
    }

    @Override
    public Program program(Signature signature) {
        return entries.get(signature).program();
    }

    private void checkOutputs(Signature signature, List<Tensor> inputs, List<Tensor> outputs) {
        if (outputs.size() != fusion.outputs().size()) {
            throw Diagnostic.Code.INPUT.error(
                    "`%s` has the outputs %s, but was given %d", fusion.name(), fusion.outputs(), outputs.size());
        }
        Set<Object> arrays = Collections.newSetFromMap(new IdentityHashMap<>());
        inputs.forEach(input -> arrays.add(input.array()));
        for (int i = 0; i < outputs.size(); i++) {
            TensorView output = fusion.outputs().get(i);
            Tensor given = outputs.get(i);
            long[] shape = signature.shape(output);
            if (given.dtype() != output.dtype() || !Arrays.equals(given.shape(), shape)) {
                throw Diagnostic.Code.INPUT.error(
                        "the output `%s` is %s%s here, but was given %s",
                        output.name(), output.dtype(), Arrays.toString(shape), given);
            }
            if (given.layout() != output.layout()) {
                throw Diagnostic.Code.LAYOUT.error(
                        "the output `%s` was given %s; Signature.allocate makes one that fits", output, given);
            }
            if (given.size() > 0
                    && given.elements()
                            .strides()
                            .filter(strides -> !strides.keepsElementsApart(shape))
                            .isPresent()) {
                throw Diagnostic.Code.INPUT.error(
                        "the output `%s` has the strides %s, at which its elements may overlap",
                        output.name(), Arrays.toString(given.strides()));
            }
            if (given.isConstant()) {
                throw Diagnostic.Code.INPUT.error(
                        "the output `%s` was given a constant, which cannot be written", output.name());
            }
            if (!arrays.add(given.array()) && given.size() > 0) {
                throw Diagnostic.Code.INPUT.error(
                        "the output `%s` shares its array with another argument; give it one of its own",
                        output.name());
            }
        }
    }
}
