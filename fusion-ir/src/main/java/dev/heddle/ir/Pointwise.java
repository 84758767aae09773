package dev.heddle.ir;

import java.util.Locale;

/** The operations that work element by element. More will be added. */
public enum Pointwise {
    NEG(1, Domain.NUMBERS),
    ABS(1, Domain.NUMBERS),
    RELU(1, Domain.NUMBERS),
    COPY(1, Domain.ALL),
    EXP(1, Domain.FLOATS),
    LOG(1, Domain.FLOATS),
    SQRT(1, Domain.FLOATS),
    RSQRT(1, Domain.FLOATS),
    RECIPROCAL(1, Domain.FLOATS),
    TANH(1, Domain.FLOATS),
    SIGMOID(1, Domain.FLOATS),
    ERF(1, Domain.FLOATS),
    SIN(1, Domain.FLOATS),
    COS(1, Domain.FLOATS),
    FLOOR(1, Domain.FLOATS),
    CEIL(1, Domain.FLOATS),
    NOT(1, Domain.BITS),
    ADD(2, Domain.NUMBERS),
    SUB(2, Domain.NUMBERS),
    MUL(2, Domain.NUMBERS),
    DIV(2, Domain.NUMBERS),
    REM(2, Domain.NUMBERS),
    MAXIMUM(2, Domain.NUMBERS),
    MINIMUM(2, Domain.NUMBERS),
    POW(2, Domain.FLOATS),
    EQ(2, Domain.COMPARED),
    NE(2, Domain.COMPARED),
    LT(2, Domain.COMPARED),
    LE(2, Domain.COMPARED),
    GT(2, Domain.COMPARED),
    GE(2, Domain.COMPARED),
    AND(2, Domain.BITS),
    OR(2, Domain.BITS),
    XOR(2, Domain.BITS),
    /** {@code a * b + c}, rounded once. */
    FMA(3, Domain.FLOATS),
    /** {@code where(cond, a, b)}. */
    WHERE(3, Domain.ALL);

    /** The element types that an operation accepts. */
    enum Domain {
        ALL("any type"),
        COMPARED("any type"),
        NUMBERS("integers or floats"),
        FLOATS("floats"),
        BITS("bool or integers"),
        TRUTHS("bool");

        final String description;

        Domain(String description) {
            this.description = description;
        }

        boolean contains(DType type) {
            return switch (this) {
                case ALL, COMPARED -> true;
                case NUMBERS -> type != DType.BOOL;
                case FLOATS -> type.isFloat();
                case BITS -> !type.isFloat();
                case TRUTHS -> type == DType.BOOL;
            };
        }
    }

    private final int arity;
    final Domain domain;

    Pointwise(int arity, Domain domain) {
        this.arity = arity;
        this.domain = domain;
    }

    /** The number of operands. */
    public int arity() {
        return arity;
    }

    /** The type of the result, given the type of the last operand. */
    public DType resultType(DType operand) {
        return domain == Domain.COMPARED ? DType.BOOL : operand;
    }

    /** The name in {@code .fusion} text. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
