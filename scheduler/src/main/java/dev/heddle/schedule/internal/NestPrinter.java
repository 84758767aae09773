package dev.heddle.schedule.internal;

import java.util.stream.Collectors;

/** Prints the scheduled loop nests, before anything is lowered. */
public final class NestPrinter {
    private NestPrinter() {}

    public static String print(Stages stages) {
        StringBuilder text = new StringBuilder();
        Nest.of(Folding.tasks(stages)).forEach(nest -> print(nest, "", text));
        return text.toString();
    }

    private static void print(Nest nest, String indent, StringBuilder text) {
        switch (nest) {
            case Nest.Around around -> {
                text.append(indent + "for " + around.tasks().getLast().stage().describe(around.loop()) + "\n");
                around.body().forEach(inner -> print(inner, indent + "  ", text));
            }
            case Nest.Innermost(Task task) -> {
                Object function = task.stage().isScan()
                        ? "scan " + task.stage().combiner()
                        : task.stage().isReduction() ? task.stage().combiner() : "f";
                String operands = task.reads().stream()
                        .map(Source.Read::producer)
                        .distinct()
                        .collect(Collectors.joining(", "));
                text.append(indent + task.name() + " = " + function + "(" + operands + ")\n");
            }
        }
    }
}
