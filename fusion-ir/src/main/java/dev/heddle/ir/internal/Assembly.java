package dev.heddle.ir.internal;

import dev.heddle.ir.Combiner;
import dev.heddle.ir.DType;
import dev.heddle.ir.Diagnostic.Code;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Inline PTX, checked against its registers.
 *
 * @param meaning what it computes from one element of each operand
 * @param registers the result's, then each operand's
 */
public record Assembly(String text, Combiner meaning, List<Register> registers) {
    /** {@code $1} or <code>${1}</code>, whose number is in one of the two groups; {@code $$}; or a stray {@code $}. */
    public static final Pattern REFERENCE = Pattern.compile("\\$(?:([0-9]{1,9})|\\{([0-9]{1,9})}|\\$)?");

    private static final Map<String, Integer> BITS = Map.of("h", 16, "r", 32, "f", 32, "l", 64, "d", 64);
    private static final int MAX_PACK = 64;

    /**
     * One entry of the constraints.
     *
     * @param operand which operand it holds, or -1 for the result
     * @param elements how many are packed into it, the first in the lowest bits
     */
    public record Register(char letter, int operand, DType type, int elements) {}

    public static Assembly of(String text, String constraints, int pack, Combiner meaning) {
        if (pack < 1 || pack > MAX_PACK) {
            throw Code.SHAPE.error("pack is 1 to %d, but is %d", MAX_PACK, pack);
        }
        List<DType> types = Stream.concat(meaning.resultTypes().stream(), meaning.parameterTypes().stream())
                .toList();
        List<Register> usual = new ArrayList<>();
        for (int position = 0; position < types.size(); position++) {
            DType type = types.get(position);
            int elements = Math.clamp(Integer.BYTES / type.bytes(), 1, pack);
            char letter = type.bytes() > Integer.BYTES ? 'l' : 'r';
            usual.addAll(Collections.nCopies(
                    Math.ceilDiv(pack, elements), new Register(letter, position - 1, type, elements)));
        }
        List<Register> registers = constrained(usual, constraints);
        checkText(text, registers.size());
        return new Assembly(text, meaning, registers);
    }

    private static List<Register> constrained(List<Register> usual, String constraints) {
        List<String> entries =
                Stream.of(constraints.split(",", -1)).map(String::strip).toList();
        List<Register> registers = new ArrayList<>();
        for (int i = 0; i < usual.size() && entries.size() == usual.size(); i++) {
            Register register = usual.get(i);
            String entry = entries.get(i);
            int bits = BITS.getOrDefault(entry.substring(entry.startsWith("=") ? 1 : 0), 0);
            int needed = register.elements() * register.type().bytes() * Byte.SIZE;
            if (entry.startsWith("=") == (register.operand() < 0)
                    && bits >= needed
                    && bits <= Math.max(needed, Integer.SIZE)) {
                registers.add(new Register(
                        entry.charAt(entry.length() - 1), register.operand(), register.type(), register.elements()));
            }
        }
        if (registers.size() < usual.size()) {
            throw Code.TYPE.error(
                    "the constraints `%s` do not fit: there is one for each register, the result's first, as in `%s`",
                    constraints,
                    usual.stream()
                            .map(register -> (register.operand() < 0 ? "=" : "") + register.letter())
                            .collect(Collectors.joining(",")));
        }
        return List.copyOf(registers);
    }

    private static void checkText(String text, int registers) {
        if (!text.matches("[\\p{Print}\\n\\t]*")) {
            throw Code.SYNTAX.error("assembly is written in printable ASCII, with line feeds and tabs");
        }
        for (MatchResult reference : REFERENCE.matcher(text).results().toList()) {
            String number = reference.group(1) != null ? reference.group(1) : reference.group(2);
            if (number == null ? reference.group().equals("$") : Integer.parseInt(number) >= registers) {
                throw Code.TYPE.error(
                        "the assembly has `%s`, but its registers are $0 to $%d; a dollar sign is written $$",
                        reference.group(), registers - 1);
            }
        }
    }
}
