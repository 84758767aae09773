package dev.heddle.schedule.internal;

import dev.heddle.ir.internal.index.Index;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * An axis of a stage, as the tree of splits and merges that made it. Two axes of one stage are equal exactly when they
 * were made the same way.
 */
public sealed interface Axis {

    Index extent();

    /** An axis of the tensor, or of a reduction's operand. */
    record Root(int position, Index extent) implements Axis {}

    /** An axis of a consumer that this stage lacks. The stage is recomputed along it. */
    record Borrowed(int number, Index extent) implements Axis {}

    /** Stands where a reader always takes coordinate 0, as under a broadcast. */
    record First(Index extent) implements Axis {
        static final Axis UNIT = new First(Index.ONE);
    }

    /** One split. The factor is the extent of the inner piece if {@code fixesInner}, and otherwise of the outer. */
    record Split(Axis whole, long factor, boolean fixesInner) {
        public Piece outer() {
            return new Piece(this, true, fixesInner ? whole.extent().ceilDiv(factor) : Index.of(factor));
        }

        public Piece inner() {
            return new Piece(
                    this, false, fixesInner ? Index.of(factor) : whole.extent().ceilDiv(factor));
        }
    }

    record Piece(Split split, boolean isOuter, Index extent) implements Axis {
        /** The same piece of the same split of another axis. */
        public Piece of(Axis whole) {
            Split other = new Split(whole, split.factor(), split.fixesInner());
            return isOuter ? other.outer() : other.inner();
        }
    }

    record Merged(Axis outer, Axis inner, Index extent) implements Axis {
        public Merged(Axis outer, Axis inner) {
            this(outer, inner, outer.extent().times(inner.extent()));
        }
    }

    /** Where a reshape reads: one digit of the coordinate along {@code whole}, in a mixed radix. It is never a loop. */
    record Digit(Axis whole, List<Index> radices, int place) implements Axis {
        @Override
        public Index extent() {
            return radices.get(place);
        }
    }

    static List<Axis> roots(List<Index> extents) {
        return IntStream.range(0, extents.size())
                .<Axis>mapToObj(position -> new Root(position, extents.get(position)))
                .toList();
    }

    /** Whether splits and merges of a stage's own loops could make this axis. */
    default boolean isLoopable() {
        return lineage(List.of()).noneMatch(axis -> axis instanceof First || axis instanceof Digit);
    }

    /** This axis, made from the replacements of the axes that it was made from. */
    default Axis replace(Map<Axis, Axis> replacements) {
        Axis replacement = replacements.get(this);
        if (replacement != null) {
            return replacement;
        }
        return switch (this) {
            case Root _, Borrowed _, First _ -> this;
            case Piece piece -> piece.of(piece.split().whole().replace(replacements));
            case Merged merged ->
                new Merged(merged.outer().replace(replacements), merged.inner().replace(replacements));
            case Digit digit -> new Digit(digit.whole().replace(replacements), digit.radices(), digit.place());
        };
    }

    /** The axes that this one was directly made from. */
    default List<Axis> sources() {
        return switch (this) {
            case Root _, Borrowed _, First _ -> List.of();
            case Piece piece -> List.of(piece.split().whole());
            case Merged merged -> List.of(merged.outer(), merged.inner());
            case Digit digit -> List.of(digit.whole());
        };
    }

    /** This axis and all that it was made from, each before its sources, looking no further than {@code stops}. */
    default Stream<Axis> lineage(Collection<Axis> stops) {
        return stops.contains(this)
                ? Stream.of(this)
                : Stream.concat(Stream.of(this), sources().stream().flatMap(source -> source.lineage(stops)));
    }
}
