package dev.heddle.schedule;

import java.util.Locale;

/** Where an intermediate lives. */
public enum Memory {
    REGISTERS,
    SHARED,
    GLOBAL;

    /** The name in {@code .fusion} text. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
