package dev.heddle.ir.internal.index;

/** A factor that polynomial arithmetic cannot see into. Every atom is zero or more. */
public sealed interface Atom {
    /** An extent that is known only at run time. */
    record Size(String name) implements Atom {}

    /** A loop or thread index. It carries its range, {@code 0 <= index < extent}, so no rule needs a context. */
    record Variable(String name, Index extent) implements Atom {}

    record Quotient(Index dividend, Index divisor) implements Atom {}

    record Remainder(Index dividend, Index divisor) implements Atom {}
}
