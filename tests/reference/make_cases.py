"""make_cases.py OUT SEED: write reference cases. Sizes and settings vary with the seed.

Seed 1 makes the cases in this folder, and two more. It needs pandas, scikit-learn and statsmodels.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from oracle import replay

out, seed = Path(sys.argv[1]), int(sys.argv[2])
rng = np.random.default_rng(seed)
pick = lambda low, high: int(rng.integers(low, high + 1))
EXAMPLES = Path(__file__).parents[2] / "public" / "examples"


def ar(n, phi):
    x = rng.normal(size=n)
    for t in range(1, n):
        x[t] = phi * x[t - 1] + np.sqrt(1 - phi**2) * x[t]
    return x


def series(n):
    a, b, c = ar(n, 0.8), ar(n, 0.5), ar(n, 0.95)
    ret = 0.3 * np.roll(a, 1) - 0.2 * np.roll(b, 1) + rng.normal(size=n)
    return pd.DataFrame({"ret": ret, "price": 100 * np.exp(ret.cumsum() / 100), "a": a, "b": b, "c": c})


def daily(n):
    frame = series(n)
    frame.insert(0, "date", pd.bdate_range("2019-01-02", periods=n))
    frame.iloc[rng.choice(n, 6, replace=False), 1:] = np.nan  # holidays
    return frame


def panel(n, entities):
    frames = []
    for i, entity in enumerate(entities):
        frame = series(n)
        frame.insert(0, "entity", entity)
        frame.insert(0, "date", pd.date_range("2005-01-01", periods=n, freq="MS"))
        frame.loc[rng.choice(n, 3), "b"] = np.nan
        frame.loc[rng.choice(n, 4), "ret"] = 0.0
        frames.append(frame.iloc[5 * i :].drop(index=n // 2))  # late starters; one month missing for all
    return pd.concat(frames)


def vintages(n, entities):
    """`a` comes out a month late and is revised twice; `ret` is revised once."""
    rows, dates = [], pd.date_range("2010-01-01", periods=n + 4, freq="MS")
    for entity in entities:
        truth = series(n)
        for t, r in truth.iterrows():
            releases = [
                (0, r.ret + rng.normal(0, 0.2), np.nan),
                (1, r.ret, r.a + rng.normal(0, 1.5)),
                (2, r.ret, r.a + rng.normal(0, 0.5)),
                (4, r.ret, r.a),
            ]
            rows += [
                (dates[t], entity, dates[t + late] + pd.Timedelta(days=27), ret, a, r.b) for late, ret, a in releases
            ]
    return pd.DataFrame(rows, columns=["date", "entity", "vintage", "ret", "a", "b"])


def case(name, frame, target, features, runs):
    folder = out / name
    folder.mkdir(parents=True, exist_ok=True)
    frame.to_csv(folder / "data.csv", index=False, float_format="%.10g")
    data = {"file": "data.csv"} | {role: role for role in ("date", "entity", "vintage") if role in frame}
    runs = [{"name": n, "split": s, "model": m} | (rest[0] if rest else {}) for n, s, m, *rest in runs]
    experiment = {"version": 1, "seed": 1, "data": data, "target": target, "features": features, "runs": runs}
    (folder / "experiment.json").write_text(json.dumps(experiment, indent=1) + "\n")
    for table, rows in replay(folder / "experiment.json").items():
        rows.to_csv(folder / f"{table}.csv", index=False, float_format="%.11g")
    print(name, flush=True)


def walk(train, test, **more):
    return {"kind": "walk-forward", "train": train, "test": test} | more


def plain(*columns):
    return [{"column": c} for c in columns]


OLS, KNN = {"kind": "ols"}, {"kind": "knn", "k": pick(3, 9)}
RIDGE = {"kind": "ridge", "alpha": float(pick(2, 30))}
COUNTRIES = ["AUD", "CAD", "GBP", "JPY"]
h = pick(3, 7)

case(
    "walk-forward",
    daily(pick(150, 190)),
    {"column": "price", "form": "log-change", "horizon": h},
    plain("a", "b"),
    [
        ("rolling", walk(pick(50, 70), pick(11, 19)), OLS),
        ("anchored", walk(pick(50, 70), pick(11, 19), anchored=True), OLS),
        ("unpurged", walk(pick(90, 110), pick(7, 9), purge=0), RIDGE),
        ("wide-purge", walk(pick(60, 80), pick(20, 30), purge=h + 4), RIDGE),
    ],
)
case(
    "features",
    daily(pick(170, 200)),
    {"column": "ret", "form": "sum", "horizon": 2, "delay": pick(1, 3)},
    [
        {"name": t, "column": c, "transform": t, "window": pick(3, 12), "lag": pick(0, 3)}
        for t, c in [
            ("level", "c"),
            ("change", "a"),
            ("log-change", "price"),
            ("sum", "b"),
            ("mean", "a"),
            ("sd", "ret"),
            ("z-score", "price"),
        ]
    ],
    [("holdout", {"kind": "holdout", "test": pick(25, 40)}, OLS)],
)
case(
    "panel",
    panel(pick(70, 85), COUNTRIES).sample(frac=1, random_state=seed),
    {"column": "ret", "form": "level", "horizon": 2},
    plain("a", "b") + [{"name": "trend", "column": "price", "transform": "log-change", "window": 3}],
    [("rolling", walk(pick(24, 36), pick(4, 7)), OLS), ("monthly", walk(pick(45, 55), 1, anchored=True), RIDGE)],
)
case(
    "k-fold",
    daily(pick(95, 120)),
    {"column": "c", "form": "change", "horizon": pick(2, 4)},
    plain("a", "b", "c"),
    [
        ("purged", {"kind": "k-fold", "folds": pick(4, 7), "embargo": pick(1, 4)}, OLS),
        ("plain", {"kind": "k-fold", "folds": 3, "purge": 0}, RIDGE),
        ("paths", {"kind": "combinatorial", "groups": pick(5, 6), "test_groups": 2, "embargo": 2}, RIDGE),
    ],
)
hard = daily(pick(110, 130))
hard = hard.assign(a=hard.a.round(4), twin=2 * hard.a.round(4) + 3, huge=1e7 + hard.c * 1e3, tiny=hard.b * 1e-7)
hard["late"] = np.where(np.arange(len(hard)) < 75, 0, rng.normal(size=len(hard))) + hard.a * 0
case(
    "collinear",
    hard,
    {"column": "ret", "form": "level"},
    plain("a", "twin", "huge", "tiny", "late"),
    [("ols", walk(pick(40, 50), pick(8, 12)), OLS), ("ridge", walk(pick(40, 50), pick(8, 12), anchored=True), RIDGE)],
)
outer, inside = walk(pick(90, 110), pick(25, 35)), walk(pick(35, 45), pick(9, 14), anchored=True)
case(
    "models",
    daily(pick(180, 200)),
    {"column": "ret", "form": "sum", "horizon": 3},
    plain("a", "b", "c"),
    [
        ("mean", outer, {"kind": "mean"}),
        ("lasso", outer, {"kind": "elastic-net", "alpha": pick(10, 30) / 100, "l1_ratio": 1.0}),
        ("elastic-net", outer, {"kind": "elastic-net", "alpha": pick(5, 20) / 100, "l1_ratio": 0.5}),
        ("knn", outer, KNN),
        ("average", outer, {"kind": "average", "models": [OLS | {"features": ["a"]}, KNN, RIDGE]}),
        ("fold-ensemble", outer, {"kind": "fold-ensemble", "folds": pick(3, 6), "model": KNN}),
        (
            "stack",
            outer,
            {"kind": "stack", "split": inside, "models": [OLS | {"features": ["a"]}, OLS | {"features": ["b"]}, KNN]},
        ),
    ],
)
candidates = [OLS | {"features": ["b"]}, OLS | {"features": ["a", "b"]}, OLS | {"features": ["a"]}]
select = {"kind": "select", "models": candidates, "metric": "hit_ratio_by_date"}
case(
    "nested",
    panel(pick(62, 68), COUNTRIES),
    {"column": "ret", "form": "level"},
    plain("a", "b"),
    [
        ("hit-ratio", walk(pick(42, 46), 1, anchored=True), select | {"split": walk(pick(34, 38), 1, anchored=True)}),
        ("rmse", walk(pick(42, 46), 6), select | {"metric": "rmse", "split": {"kind": "k-fold", "folds": 4}}),
    ],
)
outer = walk(pick(26, 30), 1, anchored=True)
case(
    "vintages",
    vintages(pick(46, 50), COUNTRIES[:3]),
    {"column": "ret", "form": "level"},
    [{"column": "a", "lag": 1}, {"column": "b"}],
    [
        ("as-known", walk(pick(20, 25), 4), OLS),
        ("revised", walk(pick(20, 25), 4), OLS, {"leaks": ["revised-data"]}),
        ("revalidate", outer, select | {"split": walk(pick(18, 22), 1, anchored=True)}),
        ("record", outer, select | {"rule": "record"}),
    ],
)
uk = pd.read_csv(EXAMPLES / "uk_vintages_quarterly.csv")
start = 1996 + seed
uk = uk[(uk.date >= str(start)) & (uk.vintage < str(start + 14))][["date", "vintage", "real_gdp", "unemployment"]]
case(
    "uk-vintages",
    uk,
    {"column": "real_gdp", "form": "log-change", "delay": 1, "actual": "first"},
    [
        {"name": "growth", "column": "real_gdp", "transform": "log-change", "lag": 1},
        {"name": "jobless", "column": "unemployment", "transform": "change", "window": 2, "lag": 1},
    ],
    [("as-known", walk(16, 1, anchored=True), OLS)],
)
