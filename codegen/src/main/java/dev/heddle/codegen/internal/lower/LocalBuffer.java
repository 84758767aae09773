package dev.heddle.codegen.internal.lower;

import dev.heddle.codegen.internal.kernel.Buffer;
import dev.heddle.codegen.internal.kernel.Statement;
import dev.heddle.ir.Signature;
import dev.heddle.ir.internal.index.Index;
import dev.heddle.schedule.ParallelType;
import dev.heddle.schedule.internal.Axis;
import dev.heddle.schedule.internal.Loop;
import dev.heddle.schedule.internal.plan.Geometry;
import dev.heddle.schedule.internal.plan.Home;
import dev.heddle.schedule.internal.plan.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The buffer of a {@link Home}, and where each element lies in it. */
final class LocalBuffer {
    private final Job job;
    private final Home home;
    private final Geometry geometry;
    private final LoopIndices indices;

    /** In global memory, the block dimensions along which there are separate copies. */
    private final List<ParallelType> copies;

    private final Buffer buffer;

    LocalBuffer(String name, Job job, Home home, Geometry geometry, LoopIndices indices, Signature signature) {
        this.job = job;
        this.home = home;
        this.geometry = geometry;
        this.indices = indices;
        this.copies = ParallelType.BLOCKS.reversed().stream()
                .filter(dimension -> !home.kind().isOnChip())
                .filter(dimension -> job.stage().boundTo(dimension).isPresent()
                        || job.replicated().contains(dimension))
                .toList();
        long size = LongStream.concat(
                        copies.stream().mapToLong(geometry::size),
                        home.slots().stream()
                                .mapToLong(loop -> loop.axis().extent().evaluate(signature::size)))
                .reduce(home.kind() == Home.Kind.THREAD_SCRATCH ? geometry.threads() : 1, Math::multiplyExact);
        this.buffer = new Buffer(name, job.stage().dtype().computeType(), kind(), size, home.reason(), unwritten());
    }

    private Buffer.Kind kind() {
        return switch (home.kind()) {
            case REGISTERS -> Buffer.Kind.REGISTERS;
            case SHARED -> Buffer.Kind.SHARED;
            case THREAD_SCRATCH -> Buffer.Kind.THREAD_SCRATCH;
            case BLOCK_SCRATCH -> Buffer.Kind.BLOCK_SCRATCH;
            case PARTIALS -> Buffer.Kind.EXCHANGE;
        };
    }

    private String unwritten() {
        return job.finishesGridReduction()
                ? "the grid reduction `" + job.name() + "`, whose result only the last block to finish has"
                : "an element of `" + job.name() + "` that was never written";
    }

    Buffer buffer() {
        return buffer;
    }

    Home home() {
        return home;
    }

    /** Declares it if it is in registers and belongs directly inside {@code depth} loops. */
    Stream<Statement> declarationAt(int depth) {
        return home.kind() == Home.Kind.REGISTERS && home.depth() == depth
                ? Stream.of(new Statement.Declare(buffer))
                : Stream.empty();
    }

    /** @param coordinate the element's coordinate along each of the writer's loop axes */
    Index address(Function<Axis, Index> coordinate) {
        List<Index> position = new ArrayList<>();
        List<Index> extents = new ArrayList<>();
        for (ParallelType dimension : copies) {
            position.add(job.stage()
                    .boundTo(dimension)
                    .map(loop -> coordinate.apply(loop.axis()))
                    .orElse(geometry.index(dimension)));
            extents.add(geometry.extent(dimension));
        }
        for (Loop slot : home.slots()) {
            position.add(coordinate.apply(slot.axis()));
            extents.add(indices.extent(slot.axis()));
        }
        if (home.kind() == Home.Kind.THREAD_SCRATCH) {
            position.add(geometry.linearIndex(ParallelType.THREADS));
            extents.add(Index.of(geometry.threads()));
        }
        return Index.rowMajor(position, extents);
    }
}
