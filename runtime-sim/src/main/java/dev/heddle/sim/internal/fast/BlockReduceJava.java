package dev.heddle.sim.internal.fast;

import com.palantir.javapoet.CodeBlock;
import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.codegen.internal.kernel.Combining;
import dev.heddle.codegen.internal.kernel.Statement;
import dev.heddle.codegen.internal.kernel.Value;
import dev.heddle.ir.internal.index.Atom;
import dev.heddle.ir.internal.index.Index;
import dev.heddle.schedule.ParallelType;
import dev.heddle.schedule.internal.plan.Geometry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A block reduction, in place on the threads' accumulators and in the order that the kernel IR defines. */
final class BlockReduceJava {
    private final JavaKernel owner;
    private final Geometry geometry;
    private final Statement.BlockReduce reduce;
    private final Atom.Variable row;
    private final Atom.Variable thread;
    private final CodeBlock.Builder code = CodeBlock.builder();

    BlockReduceJava(JavaKernel owner, Statement.BlockReduce reduce) {
        this.owner = owner;
        this.geometry = owner.names().kernel().geometry();
        this.reduce = reduce;
        this.row = new Atom.Variable("block.row", geometry.count(apart()));
        this.thread = new Atom.Variable("block.thread", geometry.count(reduce.dimensions()));
    }

    CodeBlock build(Atom.Variable member) {
        String at = JavaNames.of(thread.name());
        long count = thread.extent().constant();
        int group = reduce.group();
        List<Value.Load> own = running(Index.of(thread));
        owner.beginLoop(code, member);
        owner.beginLoop(code, row);
        Atom.Variable half = new Atom.Variable("block.half", Index.of(group));
        String step = JavaNames.of(half.name());
        code.beginControlFlow("for (int $1L = $2L; $1L > 0; $1L /= 2)", step, Integer.highestOneBit(group - 1))
                .addStatement("int pairs = Math.min($1L, $2L - $1L)", step, group)
                .beginControlFlow("for (int first = 0; first < $L; first += $L)", count, group)
                .beginControlFlow("for (int $1L = first; $1L < first + pairs; $1L++)", at);
        add(combine(own, running(Index.of(thread).plus(Index.of(half)))));
        code.endControlFlow().endControlFlow().endControlFlow();
        code.beginControlFlow("for (int $1L = $2L; $1L < $3L; $1L += $2L)", at, group, count);
        add(combine(running(Index.ZERO), own));
        code.endControlFlow();
        spread(own);
        return code.endControlFlow().endControlFlow().build();
    }

    private void spread(List<Value.Load> own) {
        List<Value.Load> first = running(Index.ZERO);
        List<Value> totals = new ArrayList<>();
        for (Value.Load part : first) {
            Value.Ref total = new Value.Ref("block.total" + totals.size(), part.type());
            add(List.of(new Statement.Let(total.name(), part)));
            totals.add(total);
        }
        owner.beginLoop(code, thread);
        add(Statement.stores(own, totals));
        code.endControlFlow();
    }

    private List<Statement> combine(List<Value.Load> running, List<Value.Load> incoming) {
        return Combining.into(running, reduce.combiner(), incoming, name -> "block." + name);
    }

    private void add(List<Statement> statements) {
        for (Statement statement : statements) {
            if (statement instanceof Statement.Let(String name, Value value)) {
                code.addStatement("$T $L = $L", JavaNames.type(value.type()), JavaNames.of(name), java(value));
            } else if (statement instanceof Statement.Store(Buffer buffer, Index index, Value value)) {
                code.addStatement("$L = $L", java(new Value.Load(buffer, index)), java(value));
            }
        }
    }

    /** A combiner is made of loads, names and operations alone. */
    private CodeBlock java(Value value) {
        if (value instanceof Value.Apply apply) {
            List<CodeBlock> operands =
                    apply.arguments().stream().map(this::java).toList();
            return CodeBlock.of("($L)", ScalarJava.apply(apply.operator(), apply.operandType(), operands));
        }
        return value instanceof Value.Load(Buffer buffer, Index index)
                ? CodeBlock.of("$L[$L]", JavaNames.of(buffer), owner.names().subscript(index))
                : CodeBlock.of("$L", JavaNames.of(((Value.Ref) value).name()));
    }

    /** The accumulators of one thread of the current row. */
    private List<Value.Load> running(Index position) {
        Map<Atom, Index> coordinates = new HashMap<>();
        locate(Index.of(row), apart(), coordinates);
        locate(position, reduce.dimensions(), coordinates);
        return reduce.running().stream()
                .map(owner.regions()::inArray)
                .map(own -> new Value.Load(own.buffer(), own.index().substitute(coordinates)))
                .toList();
    }

    private void locate(Index linear, List<ParallelType> dimensions, Map<Atom, Index> coordinates) {
        Index rest = linear;
        for (ParallelType dimension : dimensions) {
            boolean last = dimension == dimensions.getLast();
            coordinates.put(geometry.variable(dimension), last ? rest : rest.mod(geometry.extent(dimension)));
            rest = rest.div(geometry.extent(dimension));
        }
    }

    private List<ParallelType> apart() {
        return geometry.launchedThreads().stream()
                .filter(dimension -> !reduce.dimensions().contains(dimension))
                .toList();
    }
}
