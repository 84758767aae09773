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
}
