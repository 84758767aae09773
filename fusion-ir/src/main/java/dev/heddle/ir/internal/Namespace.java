package dev.heddle.ir.internal;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Gives out names that nothing else has, each in constant time however many are alike. */
public final class Namespace {
    private final Predicate<String> reserved;
    private final Set<String> claimed = new HashSet<>();

    /** For each stem, the number below which all are taken. */
    private final Map<String, Integer> untried = new HashMap<>();

    public Namespace(Predicate<String> reserved) {
        this.reserved = reserved;
    }

    /** A namespace that avoids these names, and whose own do not count here. */
    public Namespace inner() {
        return new Namespace(this::contains);
    }

    public boolean contains(String name) {
        return claimed.contains(name) || reserved.test(name);
    }

    /** Takes {@code wanted}, with a number after it if it is already taken. */
    public String claim(String wanted) {
        return take(wanted) ? wanted : claimNumbered(wanted + "_", 2);
    }

    /** Takes {@code prefix} with the lowest number after it that makes a new name. */
    public String claimNumbered(String prefix) {
        return claimNumbered(prefix, 0);
    }

    /** Takes all that an inner namespace has given out. */
    public void adopt(Namespace inner) {
        claimed.addAll(inner.claimed);
    }

    private String claimNumbered(String stem, int first) {
        int number = untried.getOrDefault(stem, first);
        while (!take(stem + number)) {
            number++;
        }
        untried.put(stem, number + 1);
        return stem + number;
    }

    private boolean take(String name) {
        return !reserved.test(name) && claimed.add(name);
    }
}
