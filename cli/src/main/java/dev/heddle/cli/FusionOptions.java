package dev.heddle.cli;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that takes a fusion. */
final class FusionOptions {
    @Option(
            names = "--schedule",
            paramLabel = "NAME",
            description = "One of the file's, or auto. Default: the file's first, else auto; check takes all.")
    @Nullable
    String schedule;

    @Option(names = "--set", paramLabel = "NAME=INT", description = "Binds an extent symbol or a schedule parameter.")
    List<String> settings = new ArrayList<>();

    @Option(
            names = "--input",
            paramLabel = "NAME=FILE.npy|NUMBER",
            description = "A tensor, or a scalar parameter. Inputs that are not given are random.")
    List<String> inputs = new ArrayList<>();

    @Option(
            names = "--seed",
            paramLabel = "INT",
            description = "Seeds random inputs and the random block order. Default: 0.")
    long seed;
}
