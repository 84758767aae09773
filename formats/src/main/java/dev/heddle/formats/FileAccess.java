package dev.heddle.formats;

import dev.heddle.ir.Diagnostic;
import dev.heddle.ir.HeddleException;
import dev.heddle.ir.internal.Internal;
import dev.heddle.ir.internal.Limits;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import java.util.UUID;

/** Reads and writes files, and turns failures into diagnostics. */
@Internal
public final class FileAccess {
    interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    private FileAccess() {}

    public static String readText(Path path) {
        try (InputStream file = Files.newInputStream(path)) {
            byte[] bytes = file.readNBytes(Limits.SOURCE + 1);
            if (bytes.length > Limits.SOURCE) {
                throw Diagnostic.Code.LIMIT.error(
                        "%s has more than %d MiB, which is the most for a .fusion file", path, Limits.SOURCE >> 20);
            }
            return StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
        } catch (IOException e) {
            throw failure("read", path, e);
        }
    }

    /** A header is held to its file's size, which a pipe does not have. */
    static long size(Path path) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
        if (!attributes.isRegularFile()) {
            throw new IOException(attributes.isDirectory() ? "it is a directory" : "it is no regular file");
        }
        return attributes.size();
    }

    public static void writeText(Path path, String text) {
        write(path, out -> out.write(text.getBytes(StandardCharsets.UTF_8)));
    }

    /** Writes beside the target and moves the file into place, so that a failure never damages an earlier result. */
    static void write(Path path, Content content) {
        Path temporary = path.resolveSibling("." + UUID.randomUUID() + ".tmp");
        try {
            Files.createDirectories(
                    Objects.requireNonNullElse(path.toAbsolutePath().getParent(), path));
            // Ctrl-C ends the process without running the finally block.
            temporary.toFile().deleteOnExit();
            try {
                try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(temporary))) {
                    content.writeTo(out);
                }
                Files.move(temporary, path, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(temporary);
            }
        } catch (IOException e) {
            throw failure("write", path, e);
        }
    }

    static HeddleException failure(String verb, Path path, IOException cause) {
        String reason = switch (cause) {
            case NoSuchFileException _ -> "there is no such file";
            case AccessDeniedException _ -> "permission denied";
            case FileAlreadyExistsException file -> file.getFile() + " is not a directory";
            case CharacterCodingException _ -> "it is not UTF-8 text; save it as UTF-8";
            default -> String.valueOf(cause.getMessage());
        };
        return Diagnostic.Code.INPUT.error("cannot %s %s: %s", verb, path, reason);
    }
}
