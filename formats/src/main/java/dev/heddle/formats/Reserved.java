package dev.heddle.formats;

import dev.heddle.ir.Diagnostic;
import dev.heddle.ir.HeddleException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Parts of the language that this version does not have. They get a message of their own, since they are no typos. */
final class Reserved {
    private static final Set<String> WORDS = Set.of("""
            reduce cumsum scan full iota expand join unjoin slice pad concat take toLayout
            inlineAsm mean var softmax layerNorm rmsNorm linear bfp8 tiled
            distribute swizzle rewriteLayout
            """.strip().split("\\s+"));

    private Reserved() {}

    static HeddleException refuse(String word) {
        return Diagnostic.Code.LIMIT.error(
                "this version of Heddle does not have `%s`; docs/language.md lists what it has", word);
    }

    /** The refusal of a word that is none of {@code known}. */
    static HeddleException unknown(Diagnostic.Code code, String what, String word, Collection<?> known) {
        return WORDS.contains(word)
                ? refuse(word)
                : code.error(
                        "`%s` is no %s; use one of %s",
                        word, what, known.stream().map(Object::toString).collect(Collectors.joining(" ")));
    }

    /** The constant that prints as {@code name}. */
    static <T> T lookUp(T[] constants, Expr expression, Diagnostic.Code code, String what) {
        String word = expression instanceof Expr.Name name ? name.text() : "this";
        return Stream.of(constants)
                .filter(constant -> constant.toString().equals(word))
                .findFirst()
                .orElseThrow(() -> unknown(code, what, word, List.of(constants)).at(expression.location()));
    }
}
