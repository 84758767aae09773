package dev.heddle.formats;

import dev.heddle.ir.Extent;
import dev.heddle.ir.HeddleException;
import dev.heddle.ir.Literal;

/** Reads extent expressions. */
final class Extents {
    private Extents() {}

    /** An extent of a reshape, which may be -1. */
    static Extent inShape(Expr expression) {
        return expression instanceof Expr.Constant constant && constant.value().equals(Literal.of(-1))
                ? Extent.INFERRED
                : of(expression);
    }

    static Extent of(Expr expression) {
        try {
            return switch (expression) {
                case Expr.Name symbol -> Extent.of(symbol.text());
                case Expr.Arithmetic chain -> arithmetic(chain);
                case Expr.Constant _, Expr.Negation _, Expr.Text _, Expr.Items _, Expr.Call _, Expr.Methods _ ->
                    Extent.of(Integers.constant(expression));
            };
        } catch (HeddleException refusal) {
            throw refusal.at(expression.location());
        }
    }

    private static Extent arithmetic(Expr.Arithmetic chain) {
        Extent total = of(chain.first());
        for (Expr.Link link : Integers.links(chain)) {
            Extent next = of(link.operand());
            total = link.choose(Extent::plus, Extent::minus, Extent::times, Extent::div, total, next);
        }
        return total;
    }
}
