"""Exponential smoothing beside statsmodels': the out-of-sample error, and the time of a refit.

Usage: python smoothing.py HINDSIGHT
"""

import io
import json
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from statsmodels.tsa.holtwinters import ExponentialSmoothing

EXAMPLES = Path(__file__).parent.parent / "public" / "examples"
SEASON, TRAIN, TEST = 12, 72, 6


def generated(seed: int) -> pd.Series:
    """A wandering level and a season that shifts, each at a pace of its own."""
    rng, count = np.random.default_rng(seed), 300
    level = 500 + np.cumsum(rng.normal(rng.uniform(0, 2), rng.uniform(0, 8), count))
    shifts = rng.normal(0, rng.uniform(0, 4), (count // SEASON, SEASON)).cumsum(axis=0)
    season = (rng.normal(0, 40, SEASON) + shifts).ravel()
    return pd.Series(level + season + rng.normal(0, rng.uniform(2, 12), count))


def in_hindsight(binary: str, values: pd.Series, trend: str) -> tuple[float, float]:
    """The root mean squared error one step ahead, and the seconds of the whole command."""
    split = {"kind": "walk-forward", "train": TRAIN, "test": TEST, "anchored": True}
    experiment = {
        "version": 1,
        "data": {"file": "data.csv"},
        "target": {"column": "y", "form": "level", "season": SEASON},
        "runs": [{"name": "A", "split": split, "model": {"kind": "smoothing", "trend": trend}}],
    }
    with tempfile.TemporaryDirectory() as folder:
        values.rename("y").to_csv(Path(folder, "data.csv"), index=False)
        Path(folder, "experiment.json").write_text(json.dumps(experiment))
        command = [str(Path(binary).resolve()), "replay", "experiment.json", "--table", "predictions"]
        start = time.perf_counter()
        printed = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
        seconds = time.perf_counter() - start
    rows = pd.read_csv(io.StringIO(printed))
    return float(np.sqrt(np.mean((rows.predicted - rows.actual) ** 2))), seconds


def in_statsmodels(series: pd.Series, trend: str) -> tuple[float, float]:
    """The same, with the seconds of the fits alone. Each fit sees its last training label too."""
    values, errors, seconds = series.to_numpy(), [], 0.0
    form = {"trend": "add", "damped_trend": trend == "damped", "seasonal": "add", "seasonal_periods": SEASON}
    for known in range(TRAIN + 1, len(values), TEST):
        start = time.perf_counter()
        found = ExponentialSmoothing(values[:known], **form).fit().params
        seconds += time.perf_counter() - start
        longer = values[: known + TEST]
        followed = ExponentialSmoothing(
            longer,
            **form,
            initialization_method="known",
            initial_level=found["initial_level"],
            initial_trend=found["initial_trend"],
            initial_seasonal=found["initial_seasons"],
        ).fit(
            found["smoothing_level"],
            found["smoothing_trend"],
            found["smoothing_seasonal"],
            damping_trend=found["damping_trend"] if trend == "damped" else None,
            optimized=False,
        )
        errors.extend((longer - followed.fittedvalues)[known:])
    return float(np.sqrt(np.mean(np.square(errors)))), seconds


def main(binary: str) -> None:
    warnings.simplefilter("ignore")
    series = {name: pd.read_csv(EXAMPLES / f"{name}_monthly.csv").iloc[:, 1] for name in ["us_retail_sales", "co2"]}
    series |= {f"generated {seed}": generated(seed) for seed in range(10)}
    for name, values in series.items():
        for trend in sys.argv[2:] or ["linear"]:
            (error, seconds), (peer_error, peer_seconds) = (
                in_hindsight(binary, values, trend),
                in_statsmodels(values, trend),
            )
            print(f"{name:16} {trend}: error {error / peer_error - 1:+.1%}, {peer_seconds / seconds:.0f} times as fast")


if __name__ == "__main__":
    main(sys.argv[1])
