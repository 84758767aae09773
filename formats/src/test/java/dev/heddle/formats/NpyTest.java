package dev.heddle.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.ir.DType;
import dev.heddle.ir.HeddleException;
import dev.heddle.ir.Tensor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class NpyTest {
    @TempDir
    Path directory;

    private Path file(int version, String descr, boolean fortran, String shape, String data) throws IOException {
        byte[] header = "{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n"
                .formatted(descr, fortran ? "True" : "False", shape)
                .getBytes(StandardCharsets.US_ASCII);
        ByteBuffer bytes = ByteBuffer.allocate(1000).order(ByteOrder.LITTLE_ENDIAN);
        bytes.put(HexFormat.of().parseHex("934e554d5059"))
                .put((byte) version)
                .put((byte) 0)
                .putShort((short) header.length);
        bytes.put(new byte[version == 1 ? 0 : 2]).put(header).put(HexFormat.of().parseHex(data));
        return Files.write(directory.resolve("x.npy"), Arrays.copyOf(bytes.array(), bytes.position()));
    }

    @ParameterizedTest
    @EnumSource
    void whatIsWrittenReadsBack(DType type) {
        for (long[] shape : new long[][] {{}, {0, 3}, {5}, {300, 301}}) {
            Tensor tensor = Tensor.random(type, 1, shape);
            Npy.write(directory.resolve("x.npy"), tensor);

            Tensor again = Npy.read(directory.resolve("x.npy"), type);

            assertThat(again.shape()).isEqualTo(shape);
            assertThat(again.toDoubleArray()).isEqualTo(tensor.toDoubleArray());
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            1 | '<f2' | false | 003c00400042004400450046
            2 | '>i2' | false | 000100020003000400050006
            3 | '<u1' | true  | 010402050306
            1 | '>f4' | true  | 3f800000408000004000000040a000004040000040c00000
            """)
    void anyOrderVersionAndConvertibleTypeGivesTheSameTensor(int version, String descr, boolean fortran, String data)
            throws IOException {
        assertThat(Npy.read(file(version, descr, fortran, "(2, 3)", data), DType.F32)
                        .toFloatArray())
                .containsExactly(1, 2, 3, 4, 5, 6);
    }

    @Test
    void unsignedValuesAreNotTakenForNegativeOnes() throws IOException {
        assertThat(Npy.read(file(1, "'|u1'", false, "(1,)", "ff"), DType.I32).get(0))
                .isEqualTo(255);
        assertThat(Npy.read(file(1, "'<u8'", false, "(1,)", "ff".repeat(8)), DType.F64)
                        .get(0))
                .isEqualTo(0x1p64);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            1 | '<f4'          | (1,)             | 0000803f         | it holds float32, which is not converted to i32
            1 | '<i8'          | (1,)             | 0000000001000000 | it holds 4294967296, which does not fit i32
            1 | '<i4'          | (2,)             | 01000000         | its header promises 8 bytes of int32[2], but 4 follow
            1 | '<i4'          | (99999999999, 9) | 01000000         | its header promises 3599999999964 bytes
            1 | '<i4'          | (-1,)            | 01000000         | its header has no valid `shape`
            1 | '<c8'          | (1,)             | 00               | its elements are '<c8'
            1 | [('a', '<i4')] | (1,)             | 01000000         | its elements are records
            9 | '<i4'          | (1,)             | 01000000         | it has version 9
            """)
    void aFileThatDoesNotFitIsRefused(int version, String descr, String shape, String data, String expected)
            throws IOException {
        Path file = file(version, descr, false, shape, data);

        assertThatThrownBy(() -> Npy.read(file, DType.I32))
                .hasMessageContaining("error[input]: cannot read")
                .hasMessageContaining(expected);
    }

    @Test
    void everyTruncationIsRefused() throws IOException {
        byte[] whole = Files.readAllBytes(file(1, "'<i4'", false, "(1,)", "01000000"));
        for (int length = 0; length < whole.length; length++) {
            Path cut = Files.write(directory.resolve("cut.npy"), Arrays.copyOf(whole, length));
            assertThatThrownBy(() -> Npy.read(cut, DType.I32)).isInstanceOf(HeddleException.class);
        }
    }
}
