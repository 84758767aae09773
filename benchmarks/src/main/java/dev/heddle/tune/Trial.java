package dev.heddle.tune;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * One candidate that was tried. It has either a time or a failure.
 *
 * @param choices the parameters in which it differs from the automatic schedule. Their names may change between versions
 */
public record Trial(Map<String, Integer> choices, OptionalDouble micros, Optional<String> failure) {}
