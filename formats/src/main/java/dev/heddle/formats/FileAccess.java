package dev.heddle.formats;

import dev.heddle.ir.Diagnostic;
import dev.heddle.ir.HeddleException;
import dev.heddle.ir.internal.Internal;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;

/** Reads and writes files, and turns failures into diagnostics. */
@Internal
public final class FileAccess {
    interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    private FileAccess() {}

    public static String readText(Path path) {
        try {
            return Files.readString(path);
        } catch (IOException e) {
            throw failure("read", path, e);
        }
    }

    public static void writeText(Path path, String text) {
        write(path, out -> out.write(text.getBytes(StandardCharsets.UTF_8)));
    }

    /** Writes beside the target and moves the file into place, so that a failure never damages an earlier result. */
    static void write(Path path, Content content) {
        Path temporary = path.resolveSibling("." + UUID.randomUUID() + ".tmp");
        try {
            Files.createDirectories(path.toAbsolutePath().getParent());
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
