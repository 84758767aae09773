package dev.heddle.formats;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What a {@code .npy} file says about its array.
 *
 * @param kind NumPy's letter: {@code b}, {@code i}, {@code u} or {@code f}
 */
record NpyHeader(char kind, int bytes, ByteOrder order, boolean fortran, List<Long> shape) {
    private static final String MAGIC = "\u0093NUMPY";
    private static final int MAX_HEADER_BYTES = 1 << 20;
    private static final int ALIGNMENT = 64;
    private static final Pattern TYPE = Pattern.compile("([<>|=]?)(b1|[iu][1248]|f[248])");

    static NpyHeader read(FileChannel file) throws IOException {
        if (file.size() < MAGIC.length() || !text(next(file, MAGIC.length())).equals(MAGIC)) {
            throw new IOException("it is no .npy file; save one array with numpy.save");
        }
        int version = next(file, 2).get();
        if (version < 1 || version > 3) {
            throw new IOException("it has version " + version + " of the .npy format, and only 1 to 3 are known");
        }
        int length = version == 1 ? next(file, 2).getChar() : next(file, 4).getInt();
        if (length < 0 || length > MAX_HEADER_BYTES) {
            throw new IOException("its header is damaged");
        }
        String fields = text(next(file, length));
        String described = field(fields, "descr", "('[^']*'|\"[^\"]*\"|\\[)");
        Matcher type = TYPE.matcher(described.replaceAll("['\"]", ""));
        if (!type.matches()) {
            throw new IOException("its elements are " + (described.equals("[") ? "records" : described)
                    + "; save bool, integers, or floats of 16 to 64 bits");
        }
        String extents = field(fields, "shape", "\\(((?:\\s*+[0-9]{1,18}+L?\\s*+(?:,|(?=\\))))*+)\\s*\\)");
        return new NpyHeader(
                type.group(2).charAt(0),
                type.group(2).charAt(1) - '0',
                type.group(1).equals(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN,
                Boolean.parseBoolean(field(fields, "fortran_order", "(True|False)")),
                Pattern.compile("[0-9]+")
                        .matcher(extents)
                        .results()
                        .map(number -> Long.valueOf(number.group()))
                        .toList());
    }

    byte[] encode() {
        String extents = shape.stream().map(extent -> extent + ",").collect(Collectors.joining(" ", "(", ")"));
        String fields = "{'descr': '" + (bytes == 1 ? "|" : "<") + kind + bytes + "', 'fortran_order': False, 'shape': "
                + extents + ", }";
        int start = MAGIC.length() + 4;
        String padded = fields + " ".repeat(Math.floorMod(-(start + fields.length() + 1), ALIGNMENT)) + "\n";
        return ByteBuffer.allocate(start + padded.length())
                .order(ByteOrder.LITTLE_ENDIAN)
                .put((MAGIC + "\1\0").getBytes(StandardCharsets.ISO_8859_1))
                .putChar((char) padded.length())
                .put(padded.getBytes(StandardCharsets.ISO_8859_1))
                .array();
    }

    /** NumPy's name for the element type. */
    String typeName() {
        return kind == 'b' ? "bool" : (kind == 'f' ? "float" : kind == 'u' ? "uint" : "int") + bytes * Byte.SIZE;
    }

    static ByteBuffer next(FileChannel file, int length) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
        while (buffer.hasRemaining()) {
            if (file.read(buffer) < 0) {
                throw new IOException("it is cut short");
            }
        }
        return buffer.flip();
    }

    private static String text(ByteBuffer bytes) {
        return StandardCharsets.ISO_8859_1.decode(bytes).toString();
    }

    private static String field(String fields, String key, String value) throws IOException {
        Matcher matcher =
                Pattern.compile("['\"]" + key + "['\"]\\s*:\\s*" + value).matcher(fields);
        if (!matcher.find()) {
            throw new IOException("its header has no valid `" + key + "`");
        }
        return matcher.group(1);
    }
}
