package dev.heddle.cuda.internal;

/** The values that are used from the headers, under their names there. */
public enum Constant {
    CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT(16),
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR(75),
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR(76),
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN(97),
    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES(8),
    CUDA_SUCCESS(0),
    CUDA_ERROR_NO_DEVICE(100),
    NVRTC_SUCCESS(0),
    NVRTC_ERROR_OUT_OF_MEMORY(1),
    NVRTC_ERROR_INVALID_OPTION(5),
    NVRTC_ERROR_COMPILATION(6),
    NVRTC_ERROR_BUILTIN_OPERATION_FAILURE(7);

    private final int value;

    Constant(int value) {
        this.value = value;
    }

    public int value() {
        return value;
    }
}
