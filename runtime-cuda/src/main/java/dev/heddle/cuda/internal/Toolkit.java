package dev.heddle.cuda.internal;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Where NVRTC and the headers that kernels include are installed. */
public record Toolkit(List<Path> roots) {
    private static final List<String> TARGETS = List.of("", "targets/x86_64-linux", "targets/sbsa-linux");
    private static final Pattern NVRTC = Pattern.compile("libnvrtc\\.so(\\.\\d+)?|nvrtc64_\\d+_0\\.dll");

    /** The folders that the environment names, and then the usual ones. */
    public static Toolkit usual() {
        Stream<String> named = Stream.of("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX")
                .map(System::getenv)
                .filter(Objects::nonNull);
        Stream<String> ofNvcc = Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv().getOrDefault("PATH", ""))
                .filter(folder -> new File(folder, "nvcc").canExecute())
                .map(folder -> folder + "/..");
        return new Toolkit(Stream.of(named, ofNvcc, Stream.of("/usr/local/cuda", "/opt/cuda", "/usr"))
                .flatMap(some -> some)
                .map(Path::of)
                .toList());
    }

    public Optional<Path> compiler() {
        return within("lib64", "lib", "lib/x86_64-linux-gnu", "bin/x64", "bin")
                .flatMap(folder -> Stream.ofNullable(folder.toFile().list())
                        .flatMap(Stream::of)
                        .filter(NVRTC.asMatchPredicate())
                        .sorted()
                        .map(folder::resolve))
                .findFirst();
    }

    /** The folder that has a header. */
    public Optional<Path> folderOf(String header) {
        return within("include")
                .filter(folder -> Files.exists(folder.resolve(header)))
                .findFirst();
    }

    private Stream<Path> within(String... folders) {
        return roots.stream()
                .flatMap(root -> TARGETS.stream().map(root::resolve))
                .flatMap(root -> Stream.of(folders).map(root::resolve));
    }
}
