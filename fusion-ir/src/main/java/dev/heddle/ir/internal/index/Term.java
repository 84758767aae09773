package dev.heddle.ir.internal.index;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A coefficient times a sorted product of atoms. */
public record Term(long coefficient, List<Atom> factors) {
    static final Comparator<Atom> ATOM_ORDER =
            Comparator.comparingInt(Term::rank).thenComparing(Term::sortKey);

    public Term {
        factors = factors.stream().sorted(ATOM_ORDER).toList();
    }

    Term times(Term other) {
        return new Term(
                Math.multiplyExact(coefficient, other.coefficient),
                Stream.concat(factors.stream(), other.factors.stream()).toList());
    }

    /** The exact quotient, if there is one. */
    Optional<Term> over(Term divisor) {
        List<Atom> rest = new ArrayList<>(factors);
        boolean divides = coefficient % divisor.coefficient == 0
                && divisor.factors.stream().allMatch(rest::remove);
        return divides ? Optional.of(new Term(coefficient / divisor.coefficient, rest)) : Optional.empty();
    }

    private static int rank(Atom atom) {
        return switch (atom) {
            case Atom.Variable _ -> 0;
            case Atom.Quotient _ -> 1;
            case Atom.Remainder _, Atom.Xor _ -> 2;
            case Atom.Size _ -> 3;
        };
    }

    static String sortKey(Atom atom) {
        return switch (atom) {
            case Atom.Variable variable -> variable.name();
            case Atom.Size size -> size.name();
            case Atom.Binary binary -> "(" + binary.left() + ")" + binary.symbol() + "(" + binary.right() + ")";
        };
    }
}
