package dev.heddle.codegen.internal.cuda;

import dev.heddle.codegen.internal.kernel.Statement;
import java.util.IdentityHashMap;
import java.util.Objects;

/** A program's CUDA, and the line on which each statement stands. Statements go by identity, as equal ones recur. */
public final class CudaSource {
    private final String text;
    private final IdentityHashMap<Statement, Integer> lines;

    CudaSource(String text, IdentityHashMap<Statement, Integer> lines) {
        this.text = text;
        this.lines = lines;
    }

    public String text() {
        return text;
    }

    /** The line of a statement of the expanded kernels, counted from 1. */
    public int line(Statement statement) {
        return Objects.requireNonNull(lines.get(statement));
    }
}
