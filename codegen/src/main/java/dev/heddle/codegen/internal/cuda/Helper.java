package dev.heddle.codegen.internal.cuda;

import java.util.Locale;

/** The few functions where the language's rules differ from C++'s. Each is emitted only if a kernel calls it. */
enum Helper {
    MAX("""
            template <class T> __device__ __forceinline__ T heddle_max(T a, T b) { return a > b ? a : b; }
            """),
    FMAX("""
            // Unlike fmax, this keeps NaN.
            template <class T> __device__ __forceinline__ T heddle_fmax(T a, T b) {
              return a != a || b != b ? a + b : fmax(a, b);
            }
            """),
    MIN("""
            template <class T> __device__ __forceinline__ T heddle_min(T a, T b) { return a < b ? a : b; }
            """),
    FMIN("""
            // Unlike fmin, this keeps NaN.
            template <class T> __device__ __forceinline__ T heddle_fmin(T a, T b) {
              return a != a || b != b ? a + b : fmin(a, b);
            }
            """),
    ABS("""
            template <class T> __device__ __forceinline__ T heddle_abs(T a) { return a < 0 ? (T)(0ULL - a) : a; }
            """),
    DIV("""
            // A zero divisor gives 0, and the most negative value over -1 wraps.
            template <class T> __device__ __forceinline__ T heddle_div(T a, T b) {
              return b == 0 ? 0 : b == -1 ? (T)(0ULL - a) : a / b;
            }
            """),
    REM("""
            template <class T> __device__ __forceinline__ T heddle_rem(T a, T b) { return b == 0 || b == -1 ? 0 : a % b; }
            """),
    SIGMOID("""
            // The exponential is of a negative number, so it cannot overflow.
            __device__ __forceinline__ float heddle_sigmoid(float a) {
              const float e = expf(-fabsf(a));
              return (a < 0 ? e : 1.0f) / (1.0f + e);
            }
            __device__ __forceinline__ double heddle_sigmoid(double a) {
              const double e = exp(-fabs(a));
              return (a < 0 ? e : 1.0) / (1.0 + e);
            }
            """),
    SATURATE("""
            // Truncates and saturates, and NaN gives 0.
            template <class I, class F> __device__ __forceinline__ I heddle_saturate(F a) {
              const I largest = (I)(~0ULL >> (65 - 8 * sizeof(I)));
              return a != a ? 0 : a >= (F)largest ? largest : a <= (F)(-largest - 1) ? -largest - 1 : (I)a;
            }
            """);

    private final String definition;

    Helper(String definition) {
        this.definition = definition;
    }

    String definition() {
        return definition;
    }

    String function() {
        return "heddle_" + name().toLowerCase(Locale.ROOT);
    }
}
