package dev.heddle.ir;

import com.google.errorprone.annotations.FormatMethod;
import dev.heddle.ir.internal.Internal;
import java.util.Locale;
import java.util.Optional;

/** Why a fusion, a schedule or an input was refused. */
public record Diagnostic(Code code, String message, Optional<Location> location) {
    /** The kind of mistake. More may be added. */
    public enum Code {
        SYNTAX,
        NAME,
        TYPE,
        SHAPE,
        AXIS,
        LAYOUT,
        SCHEDULE,
        LAUNCH,
        INPUT,
        LIMIT,
        /** A GPU, its driver or its compiler is missing or has failed. */
        DEVICE;

        /** An exception with this code, whose message is {@code format} filled in. */
        @Internal
        @FormatMethod
        public HeddleException error(String format, Object... arguments) {
            return new HeddleException(
                    new Diagnostic(this, String.format(Locale.ROOT, format, arguments), Optional.empty()));
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** {@code FILE:LINE:COLUMN: error[CODE]: message}. */
    @Override
    public String toString() {
        return location.map(place -> place + ": ").orElse("") + "error[" + code + "]: " + message;
    }
}
