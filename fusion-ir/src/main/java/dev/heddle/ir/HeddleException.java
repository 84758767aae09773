package dev.heddle.ir;

import dev.heddle.ir.internal.Internal;
import java.util.Optional;

/** A refusal of the user's fusion, schedule or input. */
@SuppressWarnings("serial") // Never serialised.
public final class HeddleException extends RuntimeException {
    private final Diagnostic diagnostic;

    HeddleException(Diagnostic diagnostic) {
        super(diagnostic.toString());
        this.diagnostic = diagnostic;
    }

    public Diagnostic diagnostic() {
        return diagnostic;
    }

    /** This refusal at {@code location}, unless it already has one. */
    @Internal
    public HeddleException at(Location location) {
        return diagnostic.location().isPresent()
                ? this
                : new HeddleException(new Diagnostic(diagnostic.code(), diagnostic.message(), Optional.of(location)));
    }
}
