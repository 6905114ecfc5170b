"""Runs exported scripts and compares their forecasts with the app's.

This Python needs what requirements.txt lists.
Rscript, from PATH, needs rsample, purrr, broom, dplyr, readr, nnls and ranger.

A case's forecasts must equal the app's, unless it has a `gap`. Then the root mean square of their differences may be
that share of the standard deviation of the app's forecasts. A gap of g implies a correlation of at least sqrt(1 - g^2).
"""

import argparse
import csv
import io
import json
import math
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
COMMANDS = {"python": [sys.executable, "-Xutf8", "-Wdefault", "backtest.py"], "r": ["Rscript", "backtest.R"]}
TOLERANCE = 1e-6
CAVEAT = "its forecasts will not equal the app's"


def run(command: list[str], folder: Path, status: int = 0) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
    if done.returncode != status:
        raise ValueError(f"{' '.join(command[1:])} exited with {done.returncode}, not {status}: {done.stderr}")
    return done


def compare(expected: str, found: str, most_gap: float | None) -> str:
    wanted, got = (list(csv.DictReader(io.StringIO(text))) for text in (expected, found))
    if not wanted or len(wanted) != len(got):
        raise ValueError(f"the app has {len(wanted)} forecasts, and the script {len(got)}")
    exact = ("actual",) if most_gap else ("predicted", "actual")
    for app, script in zip(wanted, got, strict=True):
        same_row = all(app[key] == script[key] for key in ("split", "date", "entity"))
        close = (math.isclose(float(app[key]), float(script[key]), abs_tol=TOLERANCE) for key in exact)
        ends = ((float(app[key] or 0), float(script.get(key) or 0)) for key in ("lower", "upper") if not most_gap)
        if not (same_row and all(close) and all(math.isclose(*pair, abs_tol=TOLERANCE) for pair in ends)):
            raise ValueError(f"the app has {app}, and the script {script}")
    if not most_gap:
        return ""
    ours, theirs = ([float(row["predicted"]) for row in table] for table in (wanted, got))
    gap = math.dist(ours, theirs) / math.sqrt(len(ours)) / statistics.pstdev(ours)
    summary = f"gap {gap:.3f} of at most {most_gap}, correlation {statistics.correlation(ours, theirs):.3f}"
    if not gap <= most_gap:
        raise ValueError(summary)
    return f" ({summary})"


def check(hindsight: str, experiment: dict[str, Any], case: dict[str, Any], language: str, folder: Path) -> str:
    if name := experiment["data"].get("file"):
        (folder / "data.csv").write_bytes((HERE / name).read_bytes())
        experiment = {**experiment, "data": {**experiment["data"], "file": "data.csv"}}
    (folder / "experiment.json").write_text(json.dumps(experiment), encoding="utf-8")
    export = [hindsight, "script", "experiment.json", "--language", language, "--into", "."]
    refusal = case.get("refusal")
    message = run(export, folder, status=2 if refusal else 0).stderr
    if refusal:
        if refusal not in message:
            raise ValueError(f"the refusal lacks {refusal!r}: {message}")
        return ""
    done = run(COMMANDS[language], folder)
    if done.stderr:
        raise ValueError(f"the script warns: {done.stderr}")
    script = (folder / COMMANDS[language][-1]).read_text(encoding="utf-8")
    if any((CAVEAT in text) != ("gap" in case) for text in (script, script.splitlines()[0], done.stdout)):
        raise ValueError(f"the first line and the output must say {CAVEAT!r} if the case has a gap, and only then")
    for text in case.get("prints", []):
        if text not in done.stdout:
            raise ValueError(f"the output lacks {text!r}: {done.stdout!r}")
    found = (folder / "forecasts.csv").read_text(encoding="utf-8")
    if case.get("twice"):
        run(COMMANDS[language], folder)
        if found != (folder / "forecasts.csv").read_text(encoding="utf-8"):
            raise ValueError("a second run gave other forecasts")
    expected = run([hindsight, "replay", "experiment.json", "--table", "predictions"], folder).stdout
    return compare(expected, found, case.get("gap"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("hindsight", type=Path, help="the path of the command")
    parser.add_argument("cases", nargs="*", default=[], help="names in cases.json; all by default")
    parser.add_argument("--language", choices=COMMANDS, help="both by default")
    options = parser.parse_intermixed_args()
    listed = json.loads((HERE / "cases.json").read_text(encoding="utf-8"))
    if unknown := [name for name in options.cases if name not in listed["cases"]]:
        parser.error(f"there is no case {unknown[0]!r}")

    def report(job: tuple[str, str]) -> str:
        name, language = job
        case = listed["cases"][name]
        runs = [{"name": case.get("name", name), "split": case["split"], "model": case["model"]}]
        experiment = {"version": 1, **listed["samples"][case["sample"]], "runs": runs}
        try:
            with tempfile.TemporaryDirectory() as folder:
                note = check(str(options.hindsight.resolve()), experiment, case, language, Path(folder))
        except ValueError as problem:
            return f"FAILED  {language:6} {name}: {problem}"
        return f"ok      {language:6} {name}{note}"

    languages = [options.language] if options.language else COMMANDS
    jobs = [(name, language) for name in options.cases or listed["cases"] for language in languages]
    failed = False
    with ThreadPoolExecutor(2) as pool:
        for line in pool.map(report, jobs):
            print(line, flush=True)
            failed |= line.startswith("FAILED")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
