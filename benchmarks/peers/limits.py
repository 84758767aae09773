"""Measures this machine's memory bandwidth and sgemm rate on two threads; prints JSON."""

import ctypes
import json
import statistics
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numba
import numpy as np
from measure import Array, aligned, check, make_problem, steady_durations

THREADS = 2
ARRAY_MIB = (64, 1024)  # the workloads' usual array, and one far beyond any cache
CBLAS_ROW_MAJOR, CBLAS_NO_TRANS = 101, 111


@numba.njit(nogil=True, fastmath=True)
def read(x: Array) -> np.float32:
    """Sums four streams at once: one alone leaves the prefetchers idle."""
    quarter = x.size // 4
    a, b, c, d = x[:quarter], x[quarter:], x[2 * quarter :], x[3 * quarter :]
    total = np.float32(0)
    for i in range(quarter):
        total += a[i] + b[i] + c[i] + d[i]
    return total


@numba.njit(nogil=True)
def copy_loop(out: Array, x: Array) -> None:
    """Copies with ordinary stores, as a kernel would; memmove may bypass the cache."""
    for i in range(x.size):
        out[i] = x[i]


def giga_per_second(amount: int, run: Callable[[], object]) -> float:
    return amount / statistics.median(steady_durations(run)) / 1e9


def bandwidths(mib: int) -> dict[str, float]:
    shape = (THREADS, mib * 2**20 // 4 // THREADS)
    x, out = aligned(shape), aligned(shape)
    x.fill(1)
    with ThreadPoolExecutor(THREADS) as pool:

        def rate(function: Callable[..., object], *arrays: Array) -> float:
            moved = sum(array.nbytes for array in arrays)
            return giga_per_second(moved, lambda: list(pool.map(function, *arrays)))

        return {
            f"read, {mib} MiB (GB/s)": rate(read, x),
            f"copy by loop, {mib} MiB (GB/s)": rate(copy_loop, out, x),
            f"copy by memmove, {mib} MiB (GB/s)": rate(np.copyto, out, x),
        }


def sgemm_rate(library: str) -> float:
    problem = make_problem("matmul", "full")
    m, n, k = problem.extents
    a, b, out = (ctypes.c_void_p(array.ctypes.data) for array in (*problem.inputs, problem.out))
    sgemm = ctypes.CDLL(str(Path(sys.prefix, "lib", library))).cblas_sgemm
    layout = (CBLAS_ROW_MAJOR, CBLAS_NO_TRANS, CBLAS_NO_TRANS)
    run = partial(sgemm, *layout, m, n, k, ctypes.c_float(1), a, k, b, n, ctypes.c_float(0), out, n)
    run()
    check(problem, problem.out)
    return giga_per_second(2 * m * n * k, run)


if __name__ == "__main__":
    limits = {name: rate for mib in ARRAY_MIB for name, rate in bandwidths(mib).items()}
    limits["sgemm, OpenBLAS (GFLOP/s)"] = sgemm_rate("libopenblas.so.0")
    limits["sgemm, MKL (GFLOP/s)"] = sgemm_rate("libmkl_rt.so")
    print(json.dumps(limits))
