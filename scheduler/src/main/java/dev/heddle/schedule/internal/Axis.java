package dev.heddle.schedule.internal;

import dev.heddle.ir.internal.index.Index;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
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

    /** Where a reader finds an element, by other means than splits and merges. It is never a loop. */
    sealed interface Indirect extends Axis {}

    /** Stands where a reader always takes coordinate 0, as under a broadcast. */
    record First(Index extent) implements Indirect {
        public static final Axis UNIT = new First(Index.ONE);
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

    /** Where a reshape reads: one digit of the coordinate along {@code whole}, in a mixed radix.  */
    record Digit(Axis whole, List<Index> radices, int place) implements Indirect {
        @Override
        public Index extent() {
            return radices.get(place);
        }
    }

    /** Where a slice reads: at {@code start + step * whole}. */
    record Strided(Axis whole, Index start, Index step, Index extent) implements Indirect {}

    /** The part of {@code whole} from {@code start} on that an operand of a pad or a concat fills. The reader may be outside it. */
    record Window(Axis whole, Index start, Index extent) implements Indirect {}

    /** Where a take reads: at the index that it found at these axes. */
    record Gathered(String take, List<Axis> at, Index extent) implements Indirect {}

    static List<Axis> roots(List<Index> extents) {
        return IntStream.range(0, extents.size())
                .<Axis>mapToObj(position -> new Root(position, extents.get(position)))
                .toList();
    }

    /** Each of some axes, with the one at the same position among others. */
    static Map<Axis, Axis> pairs(List<Axis> from, List<Axis> to) {
        Map<Axis, Axis> pairs = new HashMap<>();
        for (int position = 0; position < from.size(); position++) {
            pairs.put(from.get(position), to.get(position));
        }
        return pairs;
    }

    /** Whether splits and merges of a stage's own loops could make this axis. */
    default boolean isLoopable() {
        return lineage(List.of()).noneMatch(Indirect.class::isInstance);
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
            case Strided(Axis whole, Index start, Index step, Index extent) ->
                new Strided(whole.replace(replacements), start, step, extent);
            case Window(Axis whole, Index start, Index extent) ->
                new Window(whole.replace(replacements), start, extent);
            case Gathered(String take, List<Axis> at, Index extent) ->
                new Gathered(
                        take,
                        at.stream().map(axis -> axis.replace(replacements)).toList(),
                        extent);
        };
    }

    /** The axes that this one was directly made from. */
    default List<Axis> sources() {
        return switch (this) {
            case Root _, Borrowed _, First _ -> List.of();
            case Piece piece -> List.of(piece.split().whole());
            case Merged merged -> List.of(merged.outer(), merged.inner());
            case Digit digit -> List.of(digit.whole());
            case Strided strided -> List.of(strided.whole());
            case Window window -> List.of(window.whole());
            case Gathered gathered -> gathered.at();
        };
    }

    /** This axis and all that it was made from, each before its sources, looking no further than {@code stops}. */
    default Stream<Axis> lineage(Collection<Axis> stops) {
        List<Axis> lineage = new ArrayList<>();
        addLineage(stops, lineage);
        return lineage.stream();
    }

    private void addLineage(Collection<Axis> stops, List<Axis> lineage) {
        lineage.add(this);
        if (!stops.contains(this)) {
            for (Axis source : sources()) {
                source.addLineage(stops, lineage);
            }
        }
    }
}
