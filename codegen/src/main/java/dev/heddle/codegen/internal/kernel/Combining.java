package dev.heddle.codegen.internal.kernel;

import dev.heddle.ir.DType;
import dev.heddle.ir.Pointwise;
import dev.heddle.schedule.internal.Combiner;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** The statements by which a reduction takes in one more value. Every backend gets its order of combining from here. */
public final class Combining {
    private Combining() {}

    /**
     * Merges {@code incoming} into {@code running}.
     *
     * @param incoming may each be used several times
     * @param namer makes a new name that is like the given one
     */
    public static List<Statement> into(
            List<Value.Load> running, Combiner combiner, List<? extends Value> incoming, UnaryOperator<String> namer) {
        return switch (combiner) {
            case Combiner.Plain plain ->
                List.of(Statement.store(
                        running.getFirst(),
                        new Value.Apply(plain.reduction().combiner(), running.getFirst(), incoming.getFirst())));
            case Combiner.Search search -> {
                Value.Ref better = new Value.Ref(namer.apply("better"), DType.BOOL);
                List<Statement> statements = new ArrayList<>();
                statements.add(new Statement.Let(better.name(), beats(incoming, running, search)));
                for (int part = 0; part < running.size(); part++) {
                    Value.Load own = running.get(part);
                    statements.add(
                            Statement.store(own, new Value.Apply(Pointwise.WHERE, better, incoming.get(part), own)));
                }
                yield statements;
            }
        };
    }

    /** NaN beats any number, and among equals the earlier position wins, so the order of combining cannot matter. */
    private static Value beats(List<? extends Value> rival, List<? extends Value> holder, Combiner.Search search) {
        Value a = rival.getFirst();
        Value b = holder.getFirst();
        Value earlier = new Value.Apply(Pointwise.LT, rival.getLast(), holder.getLast());
        Value ahead = or(
                new Value.Apply(search.largest() ? Pointwise.GT : Pointwise.LT, a, b),
                and(new Value.Apply(Pointwise.EQ, a, b), earlier));
        return search.type().isFloat()
                ? or(ahead, and(new Value.Apply(Pointwise.NE, a, a), or(new Value.Apply(Pointwise.EQ, b, b), earlier)))
                : ahead;
    }

    private static Value or(Value a, Value b) {
        return new Value.Apply(Pointwise.OR, a, b);
    }

    private static Value and(Value a, Value b) {
        return new Value.Apply(Pointwise.AND, a, b);
    }
}
