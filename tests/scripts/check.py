"""Runs exported scripts and compares their forecasts with the app's.

Usage: python tests/scripts/check.py PATH_TO_HINDSIGHT [CASE ...]

This Python needs pandas and scikit-learn 1.7 or later.
Rscript, from PATH, needs rsample, purrr, broom, dplyr, readr and nnls.
"""

import csv
import io
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
COMMANDS = {"python": [sys.executable, "backtest.py"], "r": ["Rscript", "backtest.R"]}
TOLERANCE = 1e-6


def run(command: list[str], folder: Path, status: int = 0) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
    if done.returncode != status:
        raise ValueError(f"{command[1]} exited with {done.returncode}, not {status}: {done.stderr}")
    return done


def compare(expected: str, found: str) -> None:
    wanted, got = (list(csv.DictReader(io.StringIO(text))) for text in (expected, found))
    if not wanted or len(wanted) != len(got):
        raise ValueError(f"the app has {len(wanted)} forecasts, and the script {len(got)}")
    for app, script in zip(wanted, got, strict=True):
        same_row = all(app[key] == script[key] for key in ("split", "date", "entity"))
        close = (
            math.isclose(float(app[key]), float(script[key]), abs_tol=TOLERANCE) for key in ("predicted", "actual")
        )
        if not (same_row and all(close)):
            raise ValueError(f"the app has {app}, and the script {script}")


def check(hindsight: str, experiment: dict[str, Any], refusal: str | None, language: str, folder: Path) -> None:
    if name := experiment["data"].get("file"):
        (folder / "data.csv").write_bytes((HERE / name).read_bytes())
        experiment = {**experiment, "data": {**experiment["data"], "file": "data.csv"}}
    (folder / "experiment.json").write_text(json.dumps(experiment), encoding="utf-8")
    export = [hindsight, "script", "experiment.json", "--language", language, "--into", "."]
    message = run(export, folder, status=2 if refusal else 0).stderr
    if refusal:
        if refusal not in message:
            raise ValueError(f"the refusal lacks {refusal!r}: {message}")
        return
    run(COMMANDS[language], folder)
    expected = run([hindsight, "replay", "experiment.json", "--table", "predictions"], folder).stdout
    compare(expected, (folder / "forecasts.csv").read_text(encoding="utf-8"))


def main(hindsight: str, *only: str) -> int:
    listed = json.loads((HERE / "cases.json").read_text(encoding="utf-8"))
    failures = 0
    for name in only or listed["cases"]:
        case = listed["cases"][name]
        runs = [{"name": name, "split": case["split"], "model": case["model"]}]
        experiment = {"version": 1, **listed["samples"][case["sample"]], "runs": runs}
        for language in COMMANDS:
            try:
                with tempfile.TemporaryDirectory() as folder:
                    check(str(Path(hindsight).resolve()), experiment, case.get("refusal"), language, Path(folder))
                print(f"ok      {language:6} {name}", flush=True)
            except ValueError as problem:
                failures += 1
                print(f"FAILED  {language:6} {name}: {problem}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)
