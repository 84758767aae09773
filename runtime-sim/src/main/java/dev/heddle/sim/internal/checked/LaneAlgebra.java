package dev.heddle.sim.internal.checked;

import dev.heddle.ir.DType;
import dev.heddle.ir.Pointwise;
import dev.heddle.ir.internal.Algebra;
import dev.heddle.ir.internal.Bfp8;
import dev.heddle.ir.internal.Bits;
import dev.heddle.schedule.internal.Elementary;
import java.util.Arrays;
import java.util.List;

/** Arithmetic in {@code count} threads at once. What comes of an undefined value is undefined, and has its origin. */
record LaneAlgebra(int count) implements Algebra<Lanes> {
    @Override
    public Lanes constant(DType type, long bits) {
        return Lanes.uniform(bits, count);
    }

    @Override
    public Lanes apply(Pointwise operator, DType type, List<Lanes> operands) {
        Lanes a = operands.getFirst();
        Lanes b = operands.size() < 2 ? a : operands.get(1);
        Lanes c = operands.getLast();
        Lanes result = Lanes.defined(new long[count]);
        for (int lane = 0; lane < count; lane++) {
            result.bits()[lane] = Operations.apply(operator, type, a.bits()[lane], b.bits()[lane], c.bits()[lane]);
            // An undefined operand that a selection does not choose does no harm.
            boolean takesB = operator == Pointwise.WHERE ? a.bits()[lane] != 0 : b.origins()[lane] != null;
            result.origins()[lane] = (a.origins()[lane] != null ? a : takesB ? b : c).origins()[lane];
        }
        return result;
    }

    @Override
    public Lanes convert(Lanes value, DType from, DType to) {
        long[] bits = new long[count];
        Arrays.setAll(bits, lane -> Bits.convert(value.bits()[lane], from, to));
        return new Lanes(bits, value.origins());
    }

    Lanes pack(Elementary.Packing step, List<Lanes> operands) {
        Lanes value = operands.getFirst();
        Lanes exponent = operands.getLast();
        Lanes result = Lanes.defined(new long[count]);
        for (int lane = 0; lane < count; lane++) {
            long bits = value.bits()[lane];
            int shared = (int) exponent.bits()[lane];
            result.bits()[lane] = switch (step) {
                case EXPONENT -> Bfp8.exponent(Bits.toFloat(bits));
                case ENCODE -> Bfp8.encode(Bits.toFloat(bits), shared);
                case DECODE -> Bits.of(Bfp8.decode((int) bits, shared));
            };
            result.origins()[lane] = (value.origins()[lane] != null ? value : exponent).origins()[lane];
        }
        return result;
    }
}
