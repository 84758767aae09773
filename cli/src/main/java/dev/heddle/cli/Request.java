package dev.heddle.cli;

import dev.heddle.benchmarks.internal.RandomInputs;
import dev.heddle.codegen.Program;
import dev.heddle.formats.FusionFile;
import dev.heddle.formats.Literals;
import dev.heddle.formats.Npy;
import dev.heddle.ir.DType;
import dev.heddle.ir.Diagnostic.Code;
import dev.heddle.ir.Fusion;
import dev.heddle.ir.HeddleException;
import dev.heddle.ir.Literal;
import dev.heddle.ir.Signature;
import dev.heddle.ir.Tensor;
import dev.heddle.ir.TensorView;
import dev.heddle.schedule.Schedule;
import dev.heddle.schedule.Target;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The schedule, sizes and inputs that a command line asks for.
 *
 * @param written the file's schedule, unless the automatic one is wanted
 * @param given the inputs that it names, already read
 */
record Request(
        Fusion fusion,
        Optional<Schedule> written,
        Target target,
        Map<String, Long> sizes,
        Map<String, Tensor> given,
        long seed) {
    static final String AUTO = "auto";

    static Request of(
            FusionFile source, String scheduleName, Map<String, Long> settings, FusionOptions options, Target usual) {
        Fusion fusion = source.fusion();
        Map<String, Long> sizes = new LinkedHashMap<>();
        Map<String, Long> parameters = new LinkedHashMap<>();
        settings.forEach((name, value) -> (fusion.symbols().contains(name) ? sizes : parameters).put(name, value));
        Optional<Schedule> written = written(source, scheduleName, parameters);
        Map<String, Tensor> given = new LinkedHashMap<>();
        pairs("--input", options.inputs).forEach((name, text) -> given.put(name, read(fusion, name, text)));
        return new Request(
                fusion, written, Objects.requireNonNullElse(options.target, usual), sizes, given, options.seed);
    }

    private static Optional<Schedule> written(FusionFile source, String name, Map<String, Long> parameters) {
        if (source.scheduleNames().contains(name)) {
            return Optional.of(source.schedule(name, parameters));
        }
        if (!name.equals(AUTO)) {
            throw Code.NAME
                    .error(
                            "there is no schedule `%s`; use one of %s",
                            name,
                            Stream.concat(source.scheduleNames().stream(), Stream.of(AUTO))
                                    .distinct()
                                    .toList())
                    .at(source.location());
        }
        if (!parameters.isEmpty()) {
            throw Code.NAME
                    .error(
                            "--set gives %s, but the automatic schedule has no parameters, and the fusion's extents are %s",
                            parameters.keySet(), source.fusion().symbols())
                    .at(source.location());
        }
        return Optional.empty();
    }

    static Map<String, Long> settings(FusionOptions options) {
        Map<String, Long> settings = new LinkedHashMap<>();
        pairs("--set", options.settings).forEach((name, text) -> settings.put(name, integer("--set " + name, text)));
        return settings;
    }

    Schedule schedule(Signature signature) {
        return written.orElseGet(() -> Schedule.auto(fusion, target, signature));
    }

    Program lower(Signature signature) {
        return Program.lower(schedule(signature), target, signature);
    }

    List<Tensor> arguments(Signature signature) {
        return RandomInputs.complete(fusion, signature, given, seed);
    }

    Signature signature() {
        return Signature.of(fusion, sizes, given);
    }

    private static Tensor laidOut(TensorView input, Tensor tensor) {
        return tensor.layout() == input.layout() ? tensor : tensor.toLayout(input.layout());
    }

    static Map<String, String> pairs(String option, List<String> arguments) {
        Map<String, String> pairs = new LinkedHashMap<>();
        for (String argument : arguments) {
            String[] sides = argument.split("=", 2);
            if (sides.length < 2) {
                throw Code.INPUT.error("%s takes NAME=VALUE, but was given `%s`", option, argument);
            }
            String earlier = pairs.put(sides[0].strip(), sides[1]);
            if (earlier != null && !earlier.equals(sides[1])) {
                throw Code.INPUT.error(
                        "%s gives `%s` twice, as %s and %s; keep one", option, sides[0], earlier, sides[1]);
            }
        }
        return pairs;
    }

    static long integer(String option, String text) {
        try {
            return Long.parseLong(text.strip());
        } catch (NumberFormatException _) {
            throw Code.INPUT.error("%s takes a whole number in plain digits, but was given `%s`", option, text);
        }
    }

    private static Tensor read(Fusion fusion, String name, String text) {
        TensorView input = fusion.inputs().stream()
                .filter(candidate -> candidate.name().equals(name))
                .findFirst()
                .orElseThrow(() -> Code.INPUT.error(
                        "there is no input `%s`; `%s` takes %s", name, fusion.name(), fusion.inputs()));
        Optional<Literal> number = Literals.parse(text.strip());
        try {
            if (input.rank() == 0 && number.isPresent()) {
                return laidOut(input, scalar(input, number.get()));
            }
            if (number.isPresent() || (input.isScalar() && !text.endsWith(".npy"))) {
                throw Code.INPUT.error(
                        "`%s` takes %s, but was given `%s`",
                        input, input.isScalar() ? "a number" : "a .npy file", text);
            }
            return laidOut(input, Npy.read(Path.of(text), input.dtype()));
        } catch (HeddleException refusal) {
            throw refusal.at(input.location());
        }
    }

    private static Tensor scalar(TensorView input, Literal value) {
        try {
            return input.dtype() == DType.BFP8
                    ? Tensor.scalar(DType.F32, value).cast(DType.BFP8)
                    : Tensor.scalar(input.dtype(), value);
        } catch (HeddleException _) {
            throw Code.INPUT.error("`%s` was given %s, which is no value of that type", input, value);
        }
    }
}
