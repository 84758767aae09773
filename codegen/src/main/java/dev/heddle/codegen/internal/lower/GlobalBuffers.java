package dev.heddle.codegen.internal.lower;

import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.ir.Signature;
import dev.heddle.ir.TensorView;
import dev.heddle.ir.internal.Names;
import dev.heddle.ir.internal.index.Index;
import dev.heddle.schedule.Schedule;
import dev.heddle.schedule.internal.Axis;
import dev.heddle.schedule.internal.Computation;
import dev.heddle.schedule.internal.StageState;
import dev.heddle.schedule.internal.plan.KernelPlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/** The names and the global memory that a program's kernels have in common. */
public final class GlobalBuffers {
    private final Signature signature;
    private final Set<String> names;
    private final Map<String, List<Buffer>> byStage = new HashMap<>();
    private final List<Buffer> scratch = new ArrayList<>();
    private final Map<TensorView, Buffer> inputs = new LinkedHashMap<>();
    private final Map<TensorView, Buffer> outputs = new LinkedHashMap<>();

    public GlobalBuffers(Schedule schedule, Signature signature, List<KernelPlan> plans) {
        this.signature = signature;
        this.names = schedule.stages().names();
        names.addAll(schedule.fusion().symbols());
        plans.forEach(plan -> plan.jobs().forEach(job -> names.add(job.name())));
        for (StageState stage : schedule.stages().all()) {
            if (stage.computation() instanceof Computation.Input(TensorView input) && !input.isScalar()) {
                inputs.put(input, publish(stage, Buffer.Kind.INPUT, "an input").getFirst());
            }
            stage.output()
                    .ifPresent(output -> outputs.put(
                            output,
                            publish(stage, Buffer.Kind.OUTPUT, "an output").getFirst()));
        }
        for (KernelPlan plan : plans) {
            plan.jobs().stream()
                    .filter(job -> job.published() && job.stage().output().isEmpty())
                    .forEach(job -> scratch.addAll(publish(job.stage(), Buffer.Kind.SCRATCH, "other blocks read it")));
        }
    }

    private List<Buffer> publish(StageState stage, Buffer.Kind kind, String reason) {
        long size = Index.product(
                        stage.domain().own().stream().map(Axis::extent).toList())
                .evaluate(signature::size);
        List<Buffer> parts = IntStream.range(0, stage.types().size())
                .mapToObj(part ->
                        Buffer.of(partName(stage.name(), part), stage.types().get(part), kind, size, reason))
                .toList();
        byStage.put(stage.name(), parts);
        return parts;
    }

    /** The name for one value of an element. A second one is the position that a search carries along. */
    String partName(String name, int part) {
        return part == 0 ? name : claim(name + "_at");
    }

    /** The row-major buffers of an input, or of a published stage. */
    List<Buffer> of(String stage) {
        return Objects.requireNonNull(byStage.get(stage), stage);
    }

    /** Records a buffer of one kernel's own, if the host has to provide it. */
    Buffer add(Buffer buffer) {
        if (buffer.kind().isGlobal()) {
            scratch.add(buffer);
        }
        return buffer;
    }

    String claim(String wanted) {
        return Names.claim(wanted, names);
    }

    String claimNumbered(String prefix) {
        return Names.claimNumbered(prefix, names);
    }

    Set<String> names() {
        return Set.copyOf(names);
    }

    public Map<TensorView, Buffer> inputs() {
        return inputs;
    }

    public Map<TensorView, Buffer> outputs() {
        return outputs;
    }

    public List<Buffer> scratch() {
        return List.copyOf(scratch);
    }
}
