package dev.heddle.sim.internal.fast;

import com.palantir.javapoet.ClassName;
import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.TypeName;
import dev.heddle.ir.DType;
import dev.heddle.ir.Pointwise;
import dev.heddle.sim.internal.ScalarMath;
import java.util.List;

/**
 * Operations on vectors of {@code f32} and masks of {@code bool}. The functions repeat {@link ScalarMath} step for step.
 * They are pasted inline, since a vector that is passed to another method gets boxed.
 */
final class VectorJava {
    static final String MODULE = "jdk.incubator.vector";
    static final ClassName FLOATS = ClassName.get(MODULE, "FloatVector");
    static final ClassName INTS = ClassName.get(MODULE, "IntVector");
    static final ClassName MASK = ClassName.get(MODULE, "VectorMask");
    static final ClassName SPECIES = ClassName.get(MODULE, "VectorSpecies");
    private static final ClassName OPERATORS = ClassName.get(MODULE, "VectorOperators");

    private final CodeBlock.Builder code;
    private int temporaries;

    /** @param code where the steps of a function go */
    VectorJava(CodeBlock.Builder code) {
        this.code = code;
    }

    static boolean holds(DType type) {
        return type == DType.F32 || type == DType.BOOL;
    }

    static TypeName type(DType type) {
        return type == DType.BOOL ? MASK : FLOATS;
    }

    /** Roughly how many vector instructions an operation takes, or 0 if it has no vector form. */
    static int cost(Pointwise operator, DType type) {
        int floats = type == DType.F32 ? 1 : 0;
        return switch (operator) {
            case EXP, TANH, SIGMOID -> 30 * floats;
            case ERF -> 60 * floats;
            case NEG, ABS, RELU, COPY, SQRT, RSQRT, RECIPROCAL, ADD, SUB, MUL, DIV, MAXIMUM, MINIMUM, FMA, WHERE ->
                floats;
            case EQ, NE, LT, LE, GT, GE -> floats;
            case NOT, AND, OR, XOR -> type == DType.BOOL ? 1 : 0;
            case LOG, EXPM1, LOG1P, SIN, COS, FLOOR, CEIL, ROUND, REM, POW, SHIFT_LEFT, SHIFT_RIGHT, PHILOX -> 0;
        };
    }

    static CodeBlock broadcast(DType type, CodeBlock scalar) {
        return type == DType.BOOL
                ? CodeBlock.of("SPECIES.maskAll($L)", scalar)
                : CodeBlock.of("$T.broadcast(SPECIES, $L)", FLOATS, scalar);
    }

    CodeBlock apply(Pointwise operator, List<CodeBlock> operands) {
        CodeBlock a = operands.getFirst();
        CodeBlock b = operands.getLast();
        return switch (operator) {
            case COPY -> a;
            case NEG, ABS, SQRT, NOT -> CodeBlock.of("$L.$L()", a, operator);
            case ADD, SUB, MUL, DIV, AND, OR, XOR -> CodeBlock.of("$L.$L($L)", a, operator, b);
            case RELU -> CodeBlock.of("$L.max(0f)", a);
            case MAXIMUM -> CodeBlock.of("$L.max($L)", a, b);
            case MINIMUM -> CodeBlock.of("$L.min($L)", a, b);
            case RSQRT -> CodeBlock.of("$L.div($L.sqrt())", splat(1), a);
            case RECIPROCAL -> CodeBlock.of("$L.div($L)", splat(1), a);
            case EQ, NE, LT, LE, GT, GE -> CodeBlock.of("$L.compare($T.$L, $L)", a, OPERATORS, operator.name(), b);
            case FMA -> CodeBlock.of("$L.fma($L, $L)", a, operands.get(1), b);
            case WHERE -> CodeBlock.of("$L.blend($L, $L)", b, operands.get(1), a);
            case EXP -> exp(a);
            case TANH -> tanh(a);
            case SIGMOID -> sigmoid(a);
            case ERF -> erf(a);
            case LOG, EXPM1, LOG1P, SIN, COS, FLOOR, CEIL, ROUND, REM, POW, SHIFT_LEFT, SHIFT_RIGHT, PHILOX ->
                throw new IllegalArgumentException(operator + " has no vector form");
        };
    }

    private CodeBlock exp(CodeBlock a) {
        CodeBlock x = atMost(
                floats("$L.blend($L, $L.lt($L))", a, f(ScalarMath.EXP_MIN), a, f(ScalarMath.EXP_MIN)),
                ScalarMath.EXP_MAX);
        CodeBlock rounded = rounded(x);
        CodeBlock power = power(rounded);
        CodeBlock half = step(INTS, "$L.lanewise($T.ASHR, 1)", power, OPERATORS);
        return floats(
                "$L.add(1f).mul($L).mul($L)",
                reducedExpm1(x, rounded),
                twoTo(half),
                twoTo(CodeBlock.of("$L.sub($L)", power, half)));
    }

    private CodeBlock tanh(CodeBlock a) {
        CodeBlock x = floats("$L.mul(2f)", atMost(floats("$L.abs()", a), ScalarMath.TANH_MAX));
        CodeBlock rounded = rounded(x);
        CodeBlock scale = twoTo(power(rounded));
        CodeBlock t = floats("$L.mul($L).add($L.sub(1f))", reducedExpm1(x, rounded), scale, scale);
        return withSign(floats("$L.div($L.add(2f))", t, t), a);
    }

    private CodeBlock sigmoid(CodeBlock a) {
        CodeBlock e = exp(floats("$L.abs().neg()", a));
        return CodeBlock.of("$L.blend($L, $L.lt(0f)).div($L.add(1f))", splat(1), e, a, e);
    }

    private CodeBlock erf(CodeBlock a) {
        CodeBlock x = floats("$L.abs()", a);
        CodeBlock near =
                floats("$L.mul($L).add($L)", polynomial(ScalarMath.erfNear(), floats("$L.mul($L)", x, x)), x, x);
        CodeBlock rest = exp(polynomial(ScalarMath.erfFar(), floats("$L.sub(1f)", atMost(x, ScalarMath.ERF_MAX))));
        return withSign(floats("$L.sub($L).blend($L, $L.lt(1f))", splat(1), rest, near, x), a);
    }

    private CodeBlock rounded(CodeBlock x) {
        return floats("$L.mul($L).add($L)", x, f(ScalarMath.LOG2_E), f(ScalarMath.ROUNDER));
    }

    private CodeBlock reducedExpm1(CodeBlock x, CodeBlock rounded) {
        CodeBlock n = floats("$L.sub($L)", rounded, f(ScalarMath.ROUNDER));
        CodeBlock r =
                floats("$L.sub($L.mul($L)).sub($L.mul($L))", x, n, f(ScalarMath.LN2_HIGH), n, f(ScalarMath.LN2_LOW));
        return floats("$L.mul($L.mul($L)).add($L)", polynomial(ScalarMath.expTail(), r), r, r, r);
    }

    private CodeBlock polynomial(float[] coefficients, CodeBlock x) {
        CodeBlock sum = splat(coefficients[0]);
        for (int i = 1; i < coefficients.length; i++) {
            sum = floats("$L.mul($L).add($L)", sum, x, f(coefficients[i]));
        }
        return sum;
    }

    private CodeBlock power(CodeBlock rounded) {
        return step(INTS, "$L.reinterpretAsInts().sub($L)", rounded, Float.floatToRawIntBits(ScalarMath.ROUNDER));
    }

    private CodeBlock twoTo(CodeBlock power) {
        return floats("$L.add(127).lanewise($T.LSHL, 23).reinterpretAsFloats()", power, OPERATORS);
    }

    /** Unlike min, a blend is one instruction. Both keep NaN. */
    private CodeBlock atMost(CodeBlock x, float limit) {
        return floats("$L.blend($L, $L.compare($T.GT, $L))", x, f(limit), x, OPERATORS, f(limit));
    }

    private static CodeBlock withSign(CodeBlock magnitude, CodeBlock sign) {
        return CodeBlock.of(
                "$L.reinterpretAsInts().or($L.reinterpretAsInts().and(0x80000000)).reinterpretAsFloats()",
                magnitude,
                sign);
    }

    private static CodeBlock splat(float value) {
        return broadcast(DType.F32, f(value));
    }

    private static CodeBlock f(float value) {
        return CodeBlock.of("$Lf", Float.toString(value));
    }

    private CodeBlock floats(String format, Object... arguments) {
        return step(FLOATS, format, arguments);
    }

    private CodeBlock step(TypeName type, String format, Object... arguments) {
        String name = "m" + temporaries++;
        code.addStatement("$T $L = $L", type, name, CodeBlock.of(format, arguments));
        return CodeBlock.of("$L", name);
    }
}
