package dev.heddle.sim.internal.fast;

import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.codegen.internal.kernel.Guard;
import dev.heddle.codegen.internal.kernel.Kernel;
import dev.heddle.codegen.internal.kernel.Statement;
import dev.heddle.codegen.internal.kernel.Statements;
import dev.heddle.codegen.internal.kernel.Value;
import dev.heddle.ir.internal.index.Atom;
import dev.heddle.ir.internal.index.Index;
import dev.heddle.schedule.ParallelType;
import dev.heddle.schedule.internal.plan.Geometry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Makes a {@link Region} of straight-line statements, by laying each thread's registers out in ordinary arrays. */
final class RegionMaker {
    private final Geometry geometry;
    private final List<Atom.Variable> launched;

    /**
     * After a block reduction, all of its threads hold the same value. Reading the first thread's copy for all of them
     * lets whatever depends only on it be computed once for a whole row.
     */
    private final Map<Buffer, Map<Atom, Index>> firstThread = new HashMap<>();

    RegionMaker(Kernel kernel) {
        this.geometry = kernel.geometry();
        this.launched = ParallelType.THREADS.stream()
                .filter(dimension -> geometry.size(dimension) > 1)
                .map(geometry::variable)
                .toList();
        for (Statement statement : Statements.all(kernel.body()).toList()) {
            if (statement instanceof Statement.BlockReduce reduce) {
                firstThread.put(
                        reduce.buffer(),
                        reduce.dimensions().stream().collect(Collectors.toMap(geometry::variable, _ -> Index.ZERO)));
            }
        }
    }

    /** The lanes are the threads along the block's first dimension of any width. */
    Region of(List<Guard> guards, List<Statement> statements) {
        Set<Buffer> written = statements.stream().flatMap(Statements::writes).collect(Collectors.toSet());
        List<Statement> flat = statements.stream()
                .map(statement -> inArrays(statement, written))
                .toList();
        return launched.isEmpty()
                ? new Region(geometry.variable(ParallelType.TIDx), List.of(), guards, flat)
                : new Region(
                        launched.getFirst(),
                        launched.subList(1, launched.size()).reversed(),
                        guards,
                        flat);
    }

    static Index inArray(Buffer buffer, Index index, Geometry geometry) {
        return buffer.kind() == Buffer.Kind.REGISTERS
                ? index.times(geometry.threads()).plus(geometry.linearIndex(ParallelType.THREADS))
                : index;
    }

    private Statement inArrays(Statement statement, Set<Buffer> written) {
        Statement own = statement instanceof Statement.Store(Buffer buffer, Index index, Value value)
                ? new Statement.Store(buffer, inArray(buffer, index, geometry), value)
                : statement;
        return Statements.withValues(own, value -> value instanceof Value.Load load ? inArray(load, written) : value);
    }

    /** Before its reduction, an accumulator is read only by its own updates, which also write it. */
    private Value inArray(Value.Load load, Set<Buffer> written) {
        Buffer buffer = load.buffer();
        Map<Atom, Index> thread = written.contains(buffer) ? Map.of() : firstThread.getOrDefault(buffer, Map.of());
        return new Value.Load(buffer, inArray(buffer, load.index(), geometry).substitute(thread));
    }
}
