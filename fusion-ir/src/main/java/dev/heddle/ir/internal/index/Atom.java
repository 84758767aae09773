package dev.heddle.ir.internal.index;

/** A factor that polynomial arithmetic cannot see into. Every atom is zero or more. */
public sealed interface Atom {
    /** An extent that is known only at run time. */
    record Size(String name) implements Atom {}

    /** A loop or thread index. It carries its range, {@code 0 <= index < extent}, so no rule needs a context. */
    record Variable(String name, Index extent) implements Atom {}

    /** A function of two indices. */
    sealed interface Binary extends Atom {
        Index left();

        Index right();

        /** The same function of two others, not simplified. */
        default Binary with(Index left, Index right) {
            return switch (this) {
                case Quotient _ -> new Quotient(left, right);
                case Remainder _ -> new Remainder(left, right);
                case Xor _ -> new Xor(left, right);
            };
        }

        default long evaluate(long left, long right) {
            return switch (this) {
                case Quotient _ -> left / right;
                case Remainder _ -> left % right;
                case Xor _ -> left ^ right;
            };
        }

        default String symbol() {
            return switch (this) {
                case Quotient _ -> "/";
                case Remainder _ -> "%";
                case Xor _ -> "^";
            };
        }
    }

    record Quotient(Index left, Index right) implements Binary {}

    record Remainder(Index left, Index right) implements Binary {}

    record Xor(Index left, Index right) implements Binary {}
}
