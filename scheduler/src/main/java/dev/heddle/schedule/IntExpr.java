package dev.heddle.schedule;

import dev.heddle.ir.Diagnostic;
import dev.heddle.ir.internal.Internal;
import java.util.Map;
import java.util.function.LongBinaryOperator;
import java.util.function.ToLongFunction;

/** An integer that may depend on a schedule's parameters. See {@link Schedule#parameter}. */
public final class IntExpr {
    private final String text;
    private final boolean compound;
    private final ToLongFunction<Map<String, Long>> value;

    private IntExpr(String text, boolean compound, ToLongFunction<Map<String, Long>> value) {
        this.text = text;
        this.compound = compound;
        this.value = value;
    }

    public static IntExpr of(long value) {
        return new IntExpr(Long.toString(value), false, _ -> value);
    }

    static IntExpr parameter(String name) {
        return new IntExpr(name, false, parameters -> {
            Long value = parameters.get(name);
            if (value == null) {
                throw Diagnostic.Code.NAME.error(
                        "`%s` is a parameter of another schedule; declare it on this one", name);
            }
            return value;
        });
    }

    public IntExpr plus(IntExpr other) {
        return combine("+", other, Math::addExact);
    }

    public IntExpr minus(IntExpr other) {
        return combine("-", other, Math::subtractExact);
    }

    public IntExpr times(IntExpr other) {
        return combine("*", other, Math::multiplyExact);
    }

    /** The quotient, truncated. */
    public IntExpr div(IntExpr other) {
        return combine("/", other, Math::divideExact);
    }

    private IntExpr combine(String operator, IntExpr other, LongBinaryOperator function) {
        String combined = operand() + " " + operator + " " + other.operand();
        return new IntExpr(combined, true, parameters -> {
            try {
                return function.applyAsLong(evaluate(parameters), other.evaluate(parameters));
            } catch (ArithmeticException _) {
                throw Diagnostic.Code.SCHEDULE.error(
                        "`%s` has no value with %s: it overflows, or divides by 0", combined, parameters);
            }
        });
    }

    private String operand() {
        return compound ? "(" + text + ")" : text;
    }

    @Internal
    public long evaluate(Map<String, Long> parameters) {
        return value.applyAsLong(parameters);
    }

    @Override
    public String toString() {
        return text;
    }
}
