"""Prints PyTorch's median milliseconds as JSON. Arguments: device, dtype, rows, columns and the side of the matmul."""

import json
import statistics
import sys
import time
from collections.abc import Callable

import torch

RUNS = 21


def median_millis(run: Callable[[], object], device: str) -> float:
    def by_clock() -> float:
        start = time.perf_counter()
        run()
        return (time.perf_counter() - start) * 1e3

    def by_events() -> float:
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        # The GPU is kept busy, so that Python's time to queue the work is not counted against it.
        run()
        start.record()
        run()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end))

    times = [by_events() if device == "cuda" else by_clock() for _ in range(2 * RUNS)]
    return statistics.median(times[RUNS:])


def measure(device: str, dtype: str, rows: int, columns: int, side: int) -> dict[str, float]:
    def random(*shape: int) -> torch.Tensor:
        return torch.randn(shape, device=device, dtype={"f32": torch.float32, "bf16": torch.bfloat16}[dtype])

    x, y, weight, bias, a = (
        random(rows, columns),
        random(rows, columns),
        random(columns),
        random(columns),
        random(side, side),
    )
    fused: dict[str, Callable[[], object]] = {
        "bias_gelu": lambda: torch.nn.functional.gelu(x + bias, approximate="tanh"),
        "row_sum_neg": lambda: -x.sum(1),
        "col_sum": lambda: x.sum(0),
        "softmax": lambda: x.softmax(1),
        "layer_norm": lambda: torch.layer_norm(x, weight.shape, weight, bias, 1e-5),
        "transpose": lambda: x.t().contiguous(),
    }
    runs = {name: torch.compile(function, fullgraph=True, dynamic=False) for name, function in fused.items()}
    runs |= {"copy": lambda: y.copy_(x), "matmul": lambda: a @ a}
    return {name: median_millis(run, device) for name, run in runs.items()}


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1], sys.argv[2], *map(int, sys.argv[3:6]))))
