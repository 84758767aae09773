package dev.heddle.ir.internal.index;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The identities that remove quotients and remainders, each with its side condition. */
final class Division {
    private Division() {}

    /** A dividend written as {@code whole * divisor + rest}. */
    private record Parts(Index whole, Index rest) {}

    static Index quotient(Index dividend, Index divisor) {
        if (dividend.isConstant() && divisor.isConstant()) {
            return Index.of(dividend.constant() / divisor.constant());
        }
        Parts parts = takeOutMultiples(dividend, divisor);
        if (parts.rest().isProvablyBelow(divisor)) {
            return parts.whole();
        }
        return parts.whole().plus(flattenNestedQuotient(parts.rest(), divisor));
    }

    static Index remainder(Index dividend, Index divisor) {
        if (dividend.isConstant() && divisor.isConstant()) {
            return Index.of(dividend.constant() % divisor.constant());
        }
        Index rest = takeOutMultiples(dividend, divisor).rest();
        return rest.isProvablyBelow(divisor) ? rest : Index.of(new Atom.Remainder(rest, divisor));
    }

    /** {@code (a * n + r) / n = a + r / n} and {@code (a * n + r) % n = r % n}, if a and r are not negative. */
    private static Parts takeOutMultiples(Index dividend, Index divisor) {
        if (divisor.terms().size() != 1 || !Ranges.hasNoNegativeTerm(dividend)) {
            return new Parts(Index.ZERO, dividend);
        }
        List<Term> whole = new ArrayList<>();
        List<Term> rest = new ArrayList<>();
        for (Term term : dividend.terms()) {
            term.over(divisor.terms().getFirst()).ifPresentOrElse(whole::add, () -> rest.add(term));
        }
        return new Parts(Index.sum(whole), Index.sum(rest));
    }

    /** {@code (x / m + c) / n = (x + c * m) / (m * n)}, for a constant c that is not negative. */
    private static Index flattenNestedQuotient(Index dividend, Index divisor) {
        long offset = dividend.constant();
        if (offset >= 0 && soleAtom(dividend.plus(-offset)).orElse(null) instanceof Atom.Quotient(Index x, Index m)) {
            return x.plus(m.times(offset)).div(m.times(divisor));
        }
        return Index.of(new Atom.Quotient(dividend, divisor));
    }

    /** {@code k * (x / n) * n + k * (x % n) = k * x}, which undoes a merge. */
    static Index rejoin(Index sum) {
        for (Term term : sum.terms()) {
            for (Atom atom : term.factors()) {
                if (atom instanceof Atom.Remainder(Index x, Index n)) {
                    Index k = Index.sum(
                            List.of(term.over(new Term(1, List.of(atom))).orElseThrow()));
                    List<Term> wholePart = x.div(n).times(n).times(k).terms();
                    if (!wholePart.isEmpty() && sum.terms().containsAll(wholePart) && !wholePart.contains(term)) {
                        List<Term> rest = new ArrayList<>(sum.terms());
                        rest.remove(term);
                        rest.removeAll(wholePart);
                        return Index.sum(rest).plus(x.times(k));
                    }
                }
            }
        }
        return sum;
    }

    static Optional<Atom> soleAtom(Index index) {
        return index.terms().size() == 1
                        && index.terms().getFirst().coefficient() == 1
                        && index.terms().getFirst().factors().size() == 1
                ? Optional.of(index.terms().getFirst().factors().getFirst())
                : Optional.empty();
    }
}
