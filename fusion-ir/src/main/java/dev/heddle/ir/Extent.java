package dev.heddle.ir;

import dev.heddle.ir.internal.Internal;
import dev.heddle.ir.internal.Names;
import dev.heddle.ir.internal.index.Atom;
import dev.heddle.ir.internal.index.Index;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The length of an axis: a number, a symbol that is bound at run time, or arithmetic on those. */
public final class Extent implements Operand {
    /** In the shape of a reshape, whatever extent is left over. It is written -1. */
    public static final Extent INFERRED = new Extent(Index.of(-1));

    static final Extent ONE = of(1);

    private final Index index;

    private Extent(Index index) {
        this.index = index;
    }

    public static Extent of(long length) {
        if (length < 0) {
            throw Diagnostic.Code.SHAPE.error("an extent is 0 or more, but found %d", length);
        }
        return new Extent(Index.of(length));
    }

    /** A symbol such as {@code "N"}, or a number such as {@code "128"}. */
    public static Extent of(String text) {
        return text.matches("-?[0-9]{1,18}") ? of(Long.parseLong(text)) : new Extent(Index.size(Names.check(text)));
    }

    public Extent plus(Extent other) {
        return compute("+", other, Index::plus);
    }

    public Extent minus(Extent other) {
        return compute("-", other, Index::minus);
    }

    public Extent times(Extent other) {
        return compute("*", other, Index::times);
    }

    /** The quotient, which must be exact. Where that depends on a symbol, it is checked when the symbol is bound. */
    public Extent div(Extent other) {
        if (!other.index.equals(Index.ZERO)) {
            Extent quotient = compute("/", other, Index::div);
            Index rest = index.mod(other.index);
            if (!rest.isConstant() || rest.constant() == 0) {
                return quotient;
            }
        }
        throw Diagnostic.Code.SHAPE.error("%s does not divide %s, and extents are whole numbers", other, this);
    }

    private Extent compute(String operator, Extent other, BinaryOperator<Index> function) {
        if (equals(INFERRED) || other.equals(INFERRED)) {
            throw Diagnostic.Code.SHAPE.error("the -1 in a shape stands alone");
        }
        try {
            Index result = function.apply(index, other.index);
            return result.isConstant() ? of(result.constant()) : new Extent(result);
        } catch (ArithmeticException _) {
            throw Diagnostic.Code.LIMIT.error("the extent %s %s %s does not fit 64 bits", this, operator, other);
        }
    }

    public boolean isSymbol() {
        return symbols().size() == 1 && index.equals(Index.size(symbols().getFirst()));
    }

    public boolean isConstant() {
        return index.isConstant();
    }

    List<String> symbols() {
        return index.atoms()
                .flatMap(atom -> atom instanceof Atom.Size(String name) ? Stream.of(name) : Stream.empty())
                .distinct()
                .toList();
    }

    @Internal
    public Index index() {
        return index;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Extent extent && index.equals(extent.index);
    }

    @Override
    public int hashCode() {
        return index.hashCode();
    }

    @Override
    public String toString() {
        return index.toString();
    }
}
