package dev.heddle.ir;

import dev.heddle.ir.internal.Internal;
import dev.heddle.ir.internal.Names;
import dev.heddle.ir.internal.index.Index;
import org.jspecify.annotations.Nullable;

/** The length of an axis: a number, or a symbol that is bound at run time. */
public final class Extent implements Operand {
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

    public boolean isSymbol() {
        return !index.isConstant();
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
