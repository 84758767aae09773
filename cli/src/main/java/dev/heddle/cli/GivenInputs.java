package dev.heddle.cli;

import dev.heddle.formats.Literals;
import dev.heddle.formats.Npy;
import dev.heddle.formats.TensorArchive;
import dev.heddle.ir.DType;
import dev.heddle.ir.Diagnostic.Code;
import dev.heddle.ir.Fusion;
import dev.heddle.ir.HeddleException;
import dev.heddle.ir.Literal;
import dev.heddle.ir.Tensor;
import dev.heddle.ir.TensorView;
import dev.heddle.ir.internal.Names;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads what the {@code --input} options give. */
final class GivenInputs {
    private static final Pattern NAMED = Pattern.compile("\\s*\\w+\\s*=.*", Pattern.DOTALL);
    private static final Pattern MEMBER = Pattern.compile("(?is)(.*?\\.(?:npz|safetensors)):(.*)");

    private GivenInputs() {}

    /** An input that is named goes before a tensor in an archive. */
    static Map<String, Tensor> read(Fusion fusion, List<String> options, Consumer<String> note) {
        List<String> archives = options.stream()
                .filter(option -> TensorArchive.isArchive(option)
                        && !NAMED.matcher(option).matches())
                .distinct()
                .toList();
        Map<String, Tensor> given = new LinkedHashMap<>();
        Request.pairs(
                        "--input",
                        options.stream()
                                .filter(option -> !archives.contains(option))
                                .toList())
                .forEach((name, text) -> {
                    TensorView input = parameter(fusion, name);
                    given.put(name, forInput(input, () -> named(input, text)));
                });
        Map<String, String> sources = new HashMap<>();
        archives.forEach(file -> bind(fusion, file, given, sources));
        List<String> random = fusion.inputs().stream()
                .map(TensorView::name)
                .filter(name -> !given.containsKey(name))
                .toList();
        if (!archives.isEmpty() && !random.isEmpty()) {
            note.accept("no archive has " + Names.some(random) + ", so " + (random.size() == 1 ? "it is" : "they are")
                    + " random");
        }
        return given;
    }

    private static void bind(Fusion fusion, String file, Map<String, Tensor> given, Map<String, String> sources) {
        TensorArchive archive = TensorArchive.open(path(file));
        List<TensorView> open = fusion.inputs().stream()
                .filter(input -> !given.containsKey(input.name()) || sources.containsKey(input.name()))
                .toList();
        for (TensorView input : open) {
            archive.nameFor(input.name()).ifPresent(member -> {
                String earlier = sources.put(input.name(), file);
                if (earlier != null) {
                    throw Code.INPUT.error(
                            "both %s and %s have `%s`; choose with --input %s=%s",
                            earlier, file, input.name(), input.name(), file);
                }
                given.put(input.name(), forInput(input, () -> archive.read(member, input.dtype())));
            });
        }
        if (!sources.containsValue(file) && !open.isEmpty()) {
            throw Code.INPUT.error(
                    "%s has %s, but `%s` needs %s; pick a tensor with --input NAME=%s:TENSOR",
                    file,
                    Names.some(archive.names()),
                    fusion.name(),
                    Names.some(open.stream().map(TensorView::name).toList()),
                    file);
        }
    }

    private static TensorView parameter(Fusion fusion, String name) {
        return fusion.inputs().stream()
                .filter(input -> input.name().equals(name))
                .findFirst()
                .orElseThrow(() -> Code.INPUT.error(
                        "there is no input `%s`; `%s` takes %s%s",
                        name,
                        fusion.name(),
                        fusion.inputs(),
                        Names.suggestion(
                                name,
                                fusion.inputs().stream().map(TensorView::name).toList())));
    }

    private static Tensor forInput(TensorView input, Supplier<Tensor> reading) {
        try {
            Tensor tensor = reading.get();
            return tensor.layout() == input.layout() ? tensor : tensor.toLayout(input.layout());
        } catch (HeddleException refusal) {
            throw refusal.at(input.location());
        }
    }

    private static Tensor named(TensorView input, String text) {
        Matcher member = MEMBER.matcher(text);
        if (member.matches()) {
            return TensorArchive.open(path(member.group(1))).read(member.group(2), input.dtype());
        }
        if (TensorArchive.isArchive(text)) {
            TensorArchive archive = TensorArchive.open(path(text));
            return archive.read(
                    archive.names().size() == 1
                            ? archive.names().getFirst()
                            : archive.nameFor(input.name()).orElse(input.name()),
                    input.dtype());
        }
        Optional<Literal> number = Literals.parse(text.strip());
        if (input.rank() == 0 && number.isPresent()) {
            return scalar(input, number.get());
        }
        if (number.isPresent() || (input.isScalar() && !text.endsWith(".npy"))) {
            throw Code.INPUT.error(
                    "`%s` takes %s, but was given `%s`%s",
                    input, input.isScalar() ? "a number" : "a .npy file", text, Request.strangeCharacter(text));
        }
        return Npy.read(path(text), input.dtype());
    }

    private static Path path(String text) {
        try {
            return Path.of(text);
        } catch (InvalidPathException e) {
            throw Code.INPUT.error("`%s` is no path here: %s", text, e.getReason());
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
