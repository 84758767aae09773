package dev.heddle.inspect;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Numbers as people read them, whatever the locale. */
final class Figures {
    private static final List<String> PREFIXES = List.of("", "k", "M", "G", "T", "P", "E");

    private Figures() {}

    /** Three digits at most, with no trailing zeros. */
    static String brief(double value) {
        return BigDecimal.valueOf(value)
                .round(new MathContext(3))
                .stripTrailingZeros()
                .toPlainString();
    }

    static String count(long count) {
        int thousands = count < 10_000 ? 0 : (int) (Math.log10((double) count) / 3);
        return thousands == 0
                ? Long.toString(count)
                : brief((double) count / Math.pow(1000, thousands)) + PREFIXES.get(thousands);
    }

    static String bytes(long bytes) {
        return count(bytes).replaceFirst("(\\D?)$", " $1B");
    }

    static String time(double micros) {
        return micros < 1
                ? brief(micros * 1e3) + " ns"
                : micros < 1e3 ? brief(micros) + " µs" : brief(micros / 1e3) + " ms";
    }

    static String percent(double share) {
        return Math.round(100 * share) + "%";
    }

    static String dimensions(List<Long> extents) {
        int shown = IntStream.range(0, extents.size())
                        .filter(axis -> extents.get(axis) != 1)
                        .max()
                        .orElse(0)
                + 1;
        return extents.stream().limit(shown).map(Object::toString).collect(Collectors.joining("×"));
    }

    static String plural(long count, String noun) {
        return count(count) + " " + noun + (count == 1 ? "" : "s");
    }
}
