package dev.heddle.inspect;

import dev.heddle.codegen.Program;

/**
 * A counter that is bad, and a change to the schedule that may help.
 *
 * @param line of {@link Program#cuda()}, or 0 if it is about the whole launch
 */
public record Advice(int line, String text) {}
