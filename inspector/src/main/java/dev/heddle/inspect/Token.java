package dev.heddle.inspect;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A piece of CUDA or of a schedule, with the style that it is shown in, which may be none. */
record Token(String style, String text) {
    private static final List<String> STYLES = List.of("comment", "string", "keyword", "builtin", "number");
    private static final Pattern STYLED = Pattern.compile(String.join(
            "|",
            "(//.*)",
            "(\"[^\"\\\\]*+(?:\\\\.[^\"\\\\]*+)*+\")",
            "(#\\w+|\\b(?:if|for|return|const|extern|void|volatile|unsigned|long|int|float|double|bool|char|short|asm|reinterpret_cast|schedule)\\b)",
            "\\b(__\\w+|(?:thread|block)Idx|gridDim|atomicInc|[BT]ID[xyz]|Unroll|Vectorize)\\b",
            "\\b(\\d[\\w.]*)"));

    static List<Token> of(String line) {
        List<Token> tokens = new ArrayList<>();
        int end = 0;
        for (MatchResult match : STYLED.matcher(line).results().toList()) {
            tokens.add(new Token("", line.substring(end, match.start())));
            tokens.add(new Token(
                    STYLES.get(IntStream.range(0, STYLES.size())
                            .filter(style -> match.start(style + 1) >= 0)
                            .findFirst()
                            .orElseThrow()),
                    match.group()));
            end = match.end();
        }
        tokens.add(new Token("", line.substring(end)));
        return tokens;
    }
}
