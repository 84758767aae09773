package dev.heddle.codegen;

import dev.heddle.codegen.internal.cuda.CudaEmitter;
import dev.heddle.codegen.internal.cuda.CudaSignature;
import dev.heddle.codegen.internal.cuda.CudaSource;
import dev.heddle.codegen.internal.kernel.Kernel;
import dev.heddle.codegen.internal.lower.GlobalBuffers;
import dev.heddle.codegen.internal.lower.KernelBuilder;
import dev.heddle.codegen.internal.passes.Passes;
import dev.heddle.ir.Diagnostic;
import dev.heddle.ir.Fusion;
import dev.heddle.ir.HeddleException;
import dev.heddle.ir.Signature;
import dev.heddle.ir.internal.Internal;
import dev.heddle.schedule.ParallelType;
import dev.heddle.schedule.Schedule;
import dev.heddle.schedule.Target;
import dev.heddle.schedule.internal.plan.KernelPlan;
import dev.heddle.schedule.internal.plan.Planner;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** The kernels that a schedule gives for one target and one set of sizes. It is immutable, and needs no device. */
public final class Program {
    private final Fusion fusion;
    private final String scheduleName;
    private final Target target;
    private final Signature signature;
    private final GlobalBuffers buffers;
    private final List<Kernel> collective;
    private final List<Kernel> expanded;

    private Program(
            Fusion fusion,
            String scheduleName,
            Target target,
            Signature signature,
            GlobalBuffers buffers,
            List<Kernel> collective,
            UnaryOperator<Kernel> fault) {
        this.fusion = fusion;
        this.scheduleName = scheduleName;
        this.target = target;
        this.signature = signature;
        this.buffers = buffers;
        this.collective = collective;
        this.expanded = collective.stream().map(Passes::expanded).map(fault).toList();
    }

    /** Lowers a schedule, or throws {@link HeddleException} if it does not fit the target at these sizes. */
    public static Program lower(Schedule given, Target target, Signature signature) {
        Fusion fusion = given.fusion();
        Signature checked = signature.checkedFor(fusion);
        try {
            Schedule schedule = Planner.applicable(given, target, checked);
            List<KernelPlan> plans = Planner.plan(schedule, target, checked);
            GlobalBuffers buffers = new GlobalBuffers(schedule, checked, plans);
            List<Kernel> kernels = new ArrayList<>();
            for (KernelPlan plan : plans) {
                KernelBuilder builder = new KernelBuilder(plan, checked, buffers);
                kernels.add(Passes.collective(builder.build(fusion.name() + "_" + kernels.size())));
            }
            return new Program(fusion, given.name(), target, checked, buffers, List.copyOf(kernels), kernel -> kernel);
        } catch (ArithmeticException _) {
            throw Diagnostic.Code.LIMIT.error(
                    "with the sizes %s, an index of `%s` does not fit 64 bits; use smaller sizes or factors",
                    checked, fusion.name());
        }
    }

    public Fusion fusion() {
        return fusion;
    }

    public Target target() {
        return target;
    }

    public Signature signature() {
        return signature;
    }

    /** The launches, in order. There are none if every output is empty. */
    public List<Launch> launches() {
        return expanded.stream()
                .map(kernel -> new Launch(
                        new CudaSignature(kernel).name(),
                        ParallelType.BLOCKS.stream()
                                .map(kernel.geometry()::size)
                                .toList(),
                        ParallelType.THREADS.stream()
                                .map(kernel.geometry()::size)
                                .toList(),
                        new CudaSignature(kernel).dynamicSharedBytes(),
                        kernel.isCooperative()))
                .toList();
    }

    /** The CUDA source of all the kernels. */
    public String cuda() {
        return source().text();
    }

    @Internal
    public CudaSource source() {
        return CudaEmitter.emit(fusion.name() + " under the schedule " + scheduleName, target, expanded);
    }

    /** The kernel IR, for reading. Its form may change. */
    public String kernelIr() {
        return collective.stream().map(Kernel::toString).collect(Collectors.joining("\n"));
    }

    @Internal
    public GlobalBuffers buffers() {
        return buffers;
    }

    @Internal
    public List<Kernel> collectiveKernels() {
        return collective;
    }

    @Internal
    public List<Kernel> expandedKernels() {
        return expanded;
    }

    /** This program with its kernels changed, which is how tests plant faults for the checked simulator to find. */
    @Internal
    public Program rewritten(UnaryOperator<Kernel> change) {
        return new Program(
                fusion,
                scheduleName,
                target,
                signature,
                buffers,
                collective.stream().map(change).toList(),
                kernel -> kernel);
    }

    /** As {@link #rewritten}, but on the expanded form, and unseen by the verifier and the fast simulator. */
    @Internal
    public Program mutated(UnaryOperator<Kernel> change) {
        return new Program(fusion, scheduleName, target, signature, buffers, collective, change);
    }
}
