package dev.heddle.tests;

import static dev.heddle.ir.DType.F32;
import static dev.heddle.ir.Layout.ROW_MAJOR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.codegen.Executable;
import dev.heddle.cuda.Cuda;
import dev.heddle.cuda.CudaExecutable;
import dev.heddle.cuda.CudaOptions;
import dev.heddle.cuda.CudaStream;
import dev.heddle.cuda.DeviceCall;
import dev.heddle.cuda.DeviceTensor;
import dev.heddle.cuda.internal.CubinCache;
import dev.heddle.cuda.internal.Nvrtc;
import dev.heddle.formats.Literals;
import dev.heddle.ir.DType;
import dev.heddle.ir.Fusion;
import dev.heddle.ir.HeddleException;
import dev.heddle.ir.Signature;
import dev.heddle.ir.Tensor;
import dev.heddle.schedule.Schedule;
import dev.heddle.sim.Simulator;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The bindings, against the double in {@code driver.c} and the real NVRTC. */
@SuppressWarnings("restricted") // It steers the double through native calls.
class CudaDriverTest {
    private static final String DRIVER = "heddle.cuda.driver";
    private static final String PROBE = """
            fusion probe(x: f32[M, N], b: f32[N], on: bool, k: i32, big: i64, h: f16, a: f32, d: f64) {
              y = where(on, x * a + b + cast(k, f32) + cast(big, f32) + cast(h, f32) + cast(d, f32), 0)
              return y
            }
            schedule s {
              y.merge(0).split(0, 64).propagate().axis(0).parallelize(BIDx).axis(1).parallelize(TIDx)
              inlineMost()
            }
            """;

    @TempDir
    static Path directory;

    private static SymbolLookup library;

    @BeforeAll
    static void buildTheDouble() throws Exception {
        Nvrtc _ = Tools.nvrtc();
        Tools.run(
                directory,
                "gcc",
                "-shared",
                "-fPIC",
                "-Wall",
                "-Wextra",
                "-Werror",
                "-I" + Tools.folderOf("cuda.h"),
                Runs.ROOT.resolve("src/test/resources/driver.c"),
                "-o",
                "driver.so");
        library = SymbolLookup.libraryLookup(directory.resolve("driver.so"), Arena.global());
    }

    @BeforeEach
    void useTheDouble() {
        System.setProperty(DRIVER, directory.resolve("driver.so").toString());
        steer("fail_call", 0);
        steer("devices", 1);
        steer("resident_blocks", 32);
    }

    @AfterEach
    void nothingIsLeftOrMisused() {
        System.clearProperty(DRIVER);
        assertThat(steer("misuses", 0)).as("misuses").isZero();
        assertThat(steer("live", 0)).as("live handles").isZero();
    }

    private static int steer(String function, int value) {
        try {
            return (int) Linker.nativeLinker()
                    .downcallHandle(
                            library.findOrThrow("double_" + function),
                            FunctionDescriptor.of(ValueLayout.JAVA_INT, ValueLayout.JAVA_INT))
                    .invokeExact(value);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    private static Cuda open() {
        return Cuda.open(CudaOptions.defaults().cache(directory.resolve("cache")));
    }

    private static List<Tensor> inputs(Schedule schedule) {
        List<Tensor> drawn = Runs.randomInputs(schedule.fusion(), Map.of("M", 5L, "N", 33L));
        return List.of(
                drawn.get(0),
                drawn.get(1),
                scalar(DType.BOOL, "true"),
                scalar(DType.I32, "-3"),
                scalar(DType.I64, "-7"),
                scalar(DType.F16, "0.375"),
                scalar(F32, "1.5"),
                scalar(DType.F64, "0.1"));
    }

    private static Tensor scalar(DType type, String text) {
        return Tensor.scalar(type, Literals.parse(text).orElseThrow());
    }

    @Test
    void everyKindOfArgumentReachesTheKernel() {
        Schedule schedule = Runs.schedule(PROBE);
        List<Tensor> inputs = inputs(schedule);
        List<Tensor> expected = Runs.run(Simulator.checked(), schedule, inputs);
        try (Cuda device = open()) {
            CudaExecutable executable = device.compile(schedule);
            assertThat(executable
                            .program(Signature.of(schedule.fusion(), inputs))
                            .cuda()
                            .replace("__restrict__", ""))
                    .containsIgnoringWhitespaces(
                            "probe_0(const float* x, const float* b, float* y, bool on, int k, long long big, float h, float a, double d, int M, int N, int multiplier_N, int shift_N)");
            Runs.assertSameBits(executable.run(inputs.toArray(Tensor[]::new)).outputs(), expected);
            Runs.assertSameBits(List.of(onDevice(device, schedule)), expected);
        }
    }

    private static Tensor onDevice(Cuda device, Schedule schedule) {
        List<Tensor> inputs = inputs(schedule);
        try (DeviceTensor x = device.upload(inputs.get(0));
                DeviceTensor b = device.upload(inputs.get(1));
                DeviceTensor y = device.zeros(F32, ROW_MAJOR, 5, 33);
                CudaStream stream = device.newStream();
                DeviceCall call = device.compile(schedule)
                        .bindOnDevice(
                                Map.of(),
                                List.of(device.wrap(x.address(), F32, ROW_MAJOR, 5, 33), b),
                                inputs.subList(2, 8),
                                List.of(y))) {
            call.launch(stream);
            stream.synchronize();
            assertThat(call.time(stream)).isEqualTo(0.25);
            return y.download();
        }
    }

    @Test
    void whicheverCallFailsIsNamedAndLeaksNothing() {
        Schedule schedule = Runs.schedule(PROBE);
        Runnable work = () -> {
            try (Cuda device = open()) {
                device.compile(schedule).run(inputs(schedule).toArray(Tensor[]::new));
                onDevice(device, schedule);
            }
        };
        work.run();
        int calls = steer("fail_call", 0);
        assertThat(calls).isGreaterThan(40);
        for (int call = 1; call <= calls; call++) {
            steer("fail_call", call);
            assertThatThrownBy(work::run)
                    .as("call %d", call)
                    .isInstanceOf(HeddleException.class)
                    .hasMessageFindingMatch("cu\\w+ failed with CUDA_ERROR_OUT_OF_MEMORY");
            assertThat(steer("live", 0)).as("after call %d", call).isZero();
        }
    }

    @Test
    void aRunThatFailsLeavesAnOpenBackendAsItWas() {
        Schedule schedule = Runs.schedule(PROBE);
        try (Cuda device = open()) {
            Executable executable = device.compile(schedule);
            Runnable work = () -> executable.run(inputs(schedule).toArray(Tensor[]::new));
            work.run();
            steer("fail_call", 0);
            work.run();
            int live = steer("live", 0);
            for (int call = steer("fail_call", 0); call > 0; call--) {
                steer("fail_call", call);
                assertThatThrownBy(work::run).isInstanceOf(HeddleException.class);
                assertThat(steer("live", 0)).as("after call %d", call).isEqualTo(live);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(DType.class)
    void tensorsComeBackAsTheyWent(DType type) {
        Tensor host = Runs.randomInputs(
                        Runs.fusion("fusion f(x: " + type + "[33, 40]" + (type == DType.BFP8 ? " @tiled" : "")
                                + ") { return x }"),
                        Map.of())
                .getFirst();
        try (Cuda device = open()) {
            DeviceTensor copy = device.zeros(type, host.layout(), 33, 40);
            copy.copyFrom(device.upload(host));
            Runs.assertSameBits(List.of(copy.download()), List.of(host));
        }
    }

    @Test
    void mistakesAreRefusedBeforeTheDriverSeesThem() {
        Fusion fusion = Runs.fusion("fusion f(x: f32[N]) { y = -x; return y }");
        try (Cuda device = open()) {
            DeviceTensor x = device.zeros(F32, ROW_MAJOR, 64);
            DeviceTensor y = device.zeros(F32, ROW_MAJOR, 64);
            CudaExecutable executable = device.compile(fusion);
            assertThatThrownBy(() -> executable.bindOnDevice(List.of(x), List.of(x)))
                    .hasMessageContaining("overlaps");
            assertThatThrownBy(() -> executable.bindOnDevice(List.of(x), List.of(device.zeros(F32, ROW_MAJOR, 63))))
                    .hasMessageContaining("63");
            assertThatThrownBy(() -> device.wrap(x.address() + 4, F32, ROW_MAJOR, 8))
                    .hasMessageContaining("multiple of 16");
            assertThatThrownBy(() -> device.zeros(F32, ROW_MAJOR, 1L << 40, 1L << 40))
                    .hasMessageContaining("64 bits");
            assertThatThrownBy(() -> device.zeros(F32, ROW_MAJOR, -1)).hasMessageContaining("negative");
            DeviceCall call = executable.bindOnDevice(List.of(x), List.of(y));
            y.close();
            assertThatThrownBy(() -> call.launch(device.wrapStream(0))).hasMessageContaining("closed");
        }
    }

    @Test
    void largeSharedMemoryIsAskedForAndHeldToTheDevice() {
        Schedule schedule = Runs.schedule(
                "fusion f(x: f32[N]) { t = -x; y = flip(t, axis=0); return y }\nschedule s { t.storeIn(shared) }");
        try (Cuda device = open()) {
            Executable executable = device.compile(schedule);
            assertThat(executable.run(Tensor.zeros(F32, 20_000)).outputs()).hasSize(1);
            assertThatThrownBy(() -> executable.run(Tensor.zeros(F32, 30_000)))
                    .hasMessageContaining("this device has 102400");
        }
    }

    @Test
    void aCooperativeGridMustFitWhatTheDriverSaysIsResident() {
        Schedule schedule = Runs.schedule("""
                fusion f(x: f32[N]) { s = sum(x, axes=[0], keepdim=true); y = x - s; return y }
                schedule s { s.axis(0).parallelize(BIDx); y.axis(0).parallelize(BIDx) }
                """);
        try (Cuda device = open()) {
            steer("cooperative_launches", 0);
            device.compile(schedule).run(Tensor.zeros(F32, 8));
            assertThat(steer("cooperative_launches", 0)).isOne();
            steer("resident_blocks", 3);
            assertThatThrownBy(() -> device.compile(schedule).run(Tensor.zeros(F32, 8)))
                    .hasMessageContaining("holds 6 at once");
        }
    }

    @Test
    void theCacheIsKeyedAndSurvivesDamage(@TempDir Path folder) throws IOException {
        CubinCache cache = new CubinCache(Tools.nvrtc(), folder);
        String source = "extern \"C\" __global__ void k() {}";
        byte[] cubin = cache.get(source, "sm_90");
        Path file = folder.toFile().listFiles()[0].toPath();
        Files.setLastModifiedTime(file, FileTime.fromMillis(0));
        assertThat(cache.get(source, "sm_90")).isEqualTo(cubin);
        assertThat(Files.getLastModifiedTime(file).toMillis()).isZero();
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 100));
        assertThat(cache.get(source, "sm_90")).isEqualTo(cubin);
        assertThat(cache.get(source, "sm_80")).isNotEqualTo(cubin);
        assertThat(cache.get(source.replace("k()", "j()"), "sm_90")).isNotEqualTo(cubin);
        assertThat(folder.toFile().list()).hasSize(3);
    }

    @Test
    void whatIsMissingIsSaidInOneLine(@TempDir Path empty) {
        assertThatThrownBy(() -> Cuda.open(CudaOptions.defaults().toolkit(empty)))
                .hasMessageContainingAll("cuda-nvrtc", "CUDA_HOME");
        steer("devices", 0);
        Path example = Runs.ROOT.resolve("examples/softmax.fusion");
        assertThat(Heddle.run("run", example, "--backend", "cuda"))
                .isEqualTo(new Heddle(2, "", "heddle: error[device]: there is no CUDA device 0; the driver sees 0\n"));
        System.setProperty(DRIVER, empty.resolve("none.so").toString());
        for (String command : List.of("run", "bench", "tune")) {
            Heddle refused = Heddle.run(command, example, "--backend", "cuda");
            assertThat(refused.status()).isEqualTo(2);
            assertThat(refused.err()).hasLineCount(1).contains("there is no CUDA driver");
        }
    }
}
