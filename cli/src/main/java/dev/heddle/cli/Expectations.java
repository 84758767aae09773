package dev.heddle.cli;

import dev.heddle.ir.Diagnostic;
import dev.heddle.ir.Location;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The errors that a file's {@code # expected-error @+1 {{TEXT}}} comments announce. */
final class Expectations {
    private static final Pattern MARK = Pattern.compile("#\\s*expected-error\\b");
    private static final Pattern REST = Pattern.compile("\\s*(?:@\\s*([-+][0-9]{1,9}))?\\s*\\{\\{(.*)}}\\s*");

    private record Expected(Location comment, int line, String text) {
        boolean isMetBy(Diagnostic found) {
            return found.location().filter(place -> place.line() == line).isPresent()
                    && ("error[" + found.code() + "]: " + found.message()).contains(text);
        }
    }

    private final List<Expected> expected = new ArrayList<>();

    Expectations(SourceText source, String file) {
        for (int line = 1; line <= source.lines().size(); line++) {
            String text = source.lines().get(line - 1);
            Matcher mark = MARK.matcher(text);
            if (mark.find()) {
                Location location = new Location(file, line, text.codePointCount(0, mark.start()) + 1);
                Matcher rest = REST.matcher(text.substring(mark.end()));
                if (!rest.matches()) {
                    throw Diagnostic.Code.SYNTAX
                            .error("an expectation is written # expected-error @+1 {{TEXT}}")
                            .at(location);
                }
                expected.add(new Expected(
                        location, line + (rest.group(1) == null ? 0 : Integer.parseInt(rest.group(1))), rest.group(2)));
            }
        }
    }

    /** Pairs each error with one expectation, prints what is left of either, and says whether nothing was. */
    boolean verify(List<Diagnostic> found, SourceText source, PrintWriter err) {
        List<Expected> unmet = new ArrayList<>(expected);
        boolean allAnnounced = true;
        for (Diagnostic diagnostic : found) {
            Optional<Expected> met = unmet.stream()
                    .filter(expectation -> expectation.isMetBy(diagnostic))
                    .findFirst();
            met.ifPresentOrElse(unmet::remove, () -> source.print(diagnostic, err));
            allAnnounced &= met.isPresent();
        }
        unmet.forEach(
                expectation -> err.println(SourceText.harmless(expectation.comment() + ": expected an error with {{"
                        + expectation.text() + "}} on line " + expectation.line() + ", but there is none")));
        return allAnnounced && unmet.isEmpty();
    }
}
