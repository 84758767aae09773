package dev.heddle.sim.internal.fast;

import com.palantir.javapoet.CodeBlock;
import dev.heddle.codegen.internal.kernel.Statement;
import dev.heddle.ir.internal.index.Atom;
import dev.heddle.ir.internal.index.Index;
import dev.heddle.schedule.ParallelType;
import dev.heddle.schedule.internal.plan.Geometry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A block reduction, in place on the threads' accumulators and in the order that the kernel IR defines. */
final class BlockReduceJava {
    private final JavaNames names;
    private final Geometry geometry;
    private final Statement.BlockReduce reduce;
    private final Atom.Variable row;
    private final Atom.Variable member;
    private final CodeBlock.Builder code = CodeBlock.builder();

    private BlockReduceJava(JavaNames names, Statement.BlockReduce reduce) {
        this.names = names;
        this.geometry = names.kernel().geometry();
        this.reduce = reduce;
        this.row = new Atom.Variable("block.row", geometry.count(apart()));
        this.member = new Atom.Variable("block.member", geometry.count(reduce.dimensions()));
    }

    static CodeBlock of(JavaKernel owner, Statement.BlockReduce reduce) {
        return new BlockReduceJava(owner.names(), reduce).build(owner);
    }

    private CodeBlock build(JavaKernel owner) {
        String at = JavaNames.of(member.name());
        long count = member.extent().constant();
        int group = reduce.group();
        CodeBlock own = element(at);
        owner.beginLoop(code, row);
        code.beginControlFlow("for (int half = $L; half > 0; half /= 2)", Integer.highestOneBit(group - 1))
                .addStatement("int pairs = Math.min(half, $L - half)", group)
                .beginControlFlow("for (int first = 0; first < $L; first += $L)", count, group)
                .beginControlFlow("for (int $1L = first; $1L < first + pairs; $1L++)", at)
                .addStatement("$L = $L", own, combine(own, element("(" + at + " + half)")))
                .endControlFlow()
                .endControlFlow()
                .endControlFlow();
        code.addStatement("$T total = $L", JavaNames.type(reduce.buffer().type()), element("0"))
                .beginControlFlow("for (int $1L = $2L; $1L < $3L; $1L += $2L)", at, group, count)
                .addStatement("total = $L", combine(CodeBlock.of("total"), own))
                .endControlFlow();
        code.beginControlFlow("for (int $1L = 0; $1L < $2L; $1L++)", at, count)
                .addStatement("$L = total", own)
                .endControlFlow();
        return code.endControlFlow().build();
    }

    /** The accumulator of one member of the current row. */
    private CodeBlock element(String position) {
        Map<Atom, Index> thread = new HashMap<>();
        spread(Index.of(row), apart(), thread);
        spread(Index.of(member), reduce.dimensions(), thread);
        Index index =
                RegionMaker.inArray(reduce.buffer(), reduce.index(), geometry).substitute(thread);
        String subscript = names.subscript(index).replace(JavaNames.of(member.name()), position);
        return CodeBlock.of("$L[$L]", JavaNames.of(reduce.buffer()), subscript);
    }

    private void spread(Index linear, List<ParallelType> dimensions, Map<Atom, Index> thread) {
        Index rest = linear;
        for (ParallelType dimension : dimensions) {
            thread.put(geometry.variable(dimension), rest.mod(geometry.extent(dimension)));
            rest = rest.div(geometry.extent(dimension));
        }
    }

    private List<ParallelType> apart() {
        return ParallelType.THREADS.stream()
                .filter(dimension -> !reduce.dimensions().contains(dimension))
                .toList();
    }

    private CodeBlock combine(CodeBlock a, CodeBlock b) {
        return ScalarJava.apply(reduce.reduction().combiner(), reduce.buffer().type(), List.of(a, b));
    }
}
