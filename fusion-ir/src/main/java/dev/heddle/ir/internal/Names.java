package dev.heddle.ir.internal;

import dev.heddle.ir.Diagnostic;
import java.util.Set;
import java.util.regex.Pattern;

/** The rule for the names of tensors, symbols, parameters, fusions and schedules. */
public final class Names {
    public static final Set<String> RESERVED =
            Set.of("fusion", "combiner", "schedule", "return", "true", "false", "inf", "nan");

    private static final Pattern NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

    private Names() {}

    public static String check(String name) {
        if (!NAME.matcher(name).matches()) {
            throw Diagnostic.Code.NAME.error(
                    "`%s` is not a name; use ASCII letters, digits and _, and do not start with a digit", name);
        }
        if (RESERVED.contains(name)) {
            throw Diagnostic.Code.NAME.error("`%s` is a reserved word; choose another name, such as `%s_`", name, name);
        }
        return name;
    }

    /** Adds {@code prefix} to {@code taken}, with the lowest number after it that makes a new name. */
    public static String claimNumbered(String prefix, Set<String> taken) {
        int number = 0;
        while (!taken.add(prefix + number)) {
            number++;
        }
        return prefix + number;
    }

    /** Adds {@code wanted} to {@code taken}, with a number after it if it is already there. */
    public static String claim(String wanted, Set<String> taken) {
        String name = wanted;
        for (int suffix = 2; !taken.add(name); suffix++) {
            name = wanted + "_" + suffix;
        }
        return name;
    }
}
