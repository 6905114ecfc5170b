"""The method, done the slow way on pandas, scikit-learn and statsmodels."""

import itertools
import json
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.optimize import nnls
from sklearn.linear_model import ElasticNet, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

warnings.filterwarnings("ignore")


class Data:
    def __init__(self, experiment, folder):
        spec = experiment["data"]
        self.target, self.features = experiment["target"], experiment["features"]
        self.names = [f.get("name", f["column"]) for f in self.features]
        raw = pd.read_csv(folder / spec["file"], float_precision="round_trip")
        raw["date"] = pd.to_datetime(raw[spec["date"]])
        raw["entity"] = raw[spec["entity"]] if "entity" in spec else ""
        raw["vintage"] = pd.to_datetime(raw[spec["vintage"]]) if "vintage" in spec else pd.Timestamp("1700-01-01")
        self.raw = raw.sort_values("vintage", kind="stable")
        self.vintages = sorted(set(raw.vintage))
        used = list({self.target["column"], *(f["column"] for f in self.features)})
        dates = pd.DatetimeIndex(sorted(set(raw.date)))
        if (dates.day == 1).all():
            step = int(np.gcd.reduce(np.diff(dates.year * 12 + dates.month)))
            self.grid = pd.date_range(dates[0], dates[-1], freq=f"{step}MS")
            self.ends = self.grid + pd.offsets.MonthEnd(step)
        else:
            self.grid = self.ends = pd.DatetimeIndex(sorted(set(raw.dropna(subset=used, how="all").date)))
        self.purge = self.target.get("horizon", 1) - 1 + self.target.get("delay", 0)
        self.latest = self.snapshot(self.vintages[-1])

    def at(self, period):
        known = [v for v in self.vintages if v <= self.ends[period]]
        return self.snapshot(known[-1]) if known else self.latest.iloc[:0]

    @cache  # noqa: B019 (the script ends with its one case)
    def snapshot(self, vintage):
        rows = self.raw[self.raw.vintage <= vintage].drop_duplicates(["date", "entity"], keep="last")
        frames = []
        for entity, own in rows.groupby("entity"):
            own = own.set_index("date").reindex(self.grid)
            frame = pd.DataFrame({n: feature(own[f["column"]], f) for n, f in zip(self.names, self.features)})
            frame["label"] = label(own[self.target["column"]], self.target)
            frames.append(frame.assign(period=range(len(self.grid)), entity=entity))
        return pd.concat(frames).set_index(["period", "entity"]).sort_index()

    def first_release(self, until=None):
        labels = [self.snapshot(v).label for v in self.vintages if until is None or v <= self.ends[until]]
        return pd.concat(labels).dropna().groupby(level=[0, 1]).first()


def feature(x, f):
    w = f.get("window", 1)
    r = x.rolling(w)
    return {
        "level": lambda: x,
        "change": lambda: x - x.shift(w),
        "log-change": lambda: np.log(x / x.shift(w)),
        "sum": r.sum,
        "mean": r.mean,
        "sd": r.std,
        "z-score": lambda: (x - r.mean()) / r.std(),
    }[f.get("transform", "level")]().shift(f.get("lag", 0))


def label(x, t):
    h = t.get("horizon", 1)
    return {
        "as-is": lambda: x,
        "level": lambda: x.shift(-h),
        "sum": lambda: x.rolling(h).sum().shift(-h),
        "change": lambda: x.shift(-h) - x,
        "log-change": lambda: np.log(x.shift(-h) / x),
    }[t["form"]]()


def roles(spec, n, auto):
    """One array of role names per split, over n consecutive periods."""
    purge, embargo, kind = spec.get("purge", auto), spec.get("embargo", 0), spec["kind"]
    if kind in ("holdout", "walk-forward"):
        starts = [n - spec["test"]] if kind == "holdout" else range(spec["train"] + purge, n, spec["test"])
        for start in starts:
            role = np.full(n, "", object)
            rolling = kind == "walk-forward" and not spec.get("anchored")
            role[start - purge - spec["train"] if rolling else 0 : start - purge] = "train"
            role[start - purge : start] = "purge"
            role[start : start + spec["test"]] = "test"
            yield role
        return
    blocks = np.array_split(np.arange(n), spec.get("folds") or spec["groups"])
    for chosen in itertools.combinations(blocks, spec.get("test_groups", 1)):
        role = np.full(n, "train", object)
        for name, before, after in (("embargo", 0, purge + embargo), ("purge", purge, purge), ("test", 0, 0)):
            for block in chosen:
                role[max(0, block[0] - before) : block[-1] + 1 + after] = name
        yield role


def within(rows, periods):
    return rows[rows.index.get_level_values(0).isin(periods)]


def score(metric, p, y, benchmark=None):
    hits = pd.Series(np.where(p == 0, 0.5, np.sign(p) == np.sign(y)), y.index)[(y != 0).values]
    return {
        "hit_ratio": hits.mean,
        "hit_ratio_by_date": lambda: hits.groupby(level=0).mean().mean(),
        "rmse": lambda: np.sqrt(((p - y) ** 2).mean()),
        "mae": lambda: (p - y).abs().mean(),
        "r2": lambda: 1 - ((p - y) ** 2).sum() / ((benchmark - y) ** 2).sum(),
        "correlation": lambda: np.corrcoef(p, y)[0, 1],
        "uncentred_correlation": lambda: (p * y).sum() / np.sqrt((p**2).sum() * (y**2).sum()),
    }[metric]()


def best(scores, metric):
    signed = np.nan_to_num(np.array(scores) * (-1 if metric in ("rmse", "mae") else 1), nan=-np.inf)
    return int(np.flatnonzero(signed >= signed.max() - 1e-12)[0])


def inner(model, split, rows, periods, data):
    """Out-of-sample forecasts of one model inside a training window."""
    parts = []
    for role in roles(split, len(periods), data.purge):
        train, test = periods[role == "train"], within(rows, periods[role == "test"])
        if len(test) and len(within(rows, train)):
            parts.append(pd.Series(fit(model, within(rows, train), train, data, {})(test), test.index))
    return pd.concat(parts)


def fit(model, rows, periods, data, notes):
    kind, names, y = model["kind"], model.get("features", data.names), rows.label
    if kind == "mean":
        return lambda new: np.full(len(new), y.mean())
    if kind == "ols":
        design = lambda r: r[names].assign(intercept=1.0)
        kept = ["intercept"]
        for name in names:
            x, z = design(rows)[kept].values, rows[name].values
            if np.linalg.norm(z - x @ np.linalg.lstsq(x, z)[0]) > 1e-7 * np.linalg.norm(z):
                kept.append(name)
        notes["ols"] = result = sm.OLS(y, design(rows)[kept]).fit(method="qr")
        return lambda new: design(new)[kept].values @ result.params.values
    if kind in ("ridge", "elastic-net", "knn"):
        last = {
            "ridge": lambda: Ridge(model["alpha"]),
            "elastic-net": lambda: ElasticNet(model["alpha"], l1_ratio=model["l1_ratio"], tol=1e-13, max_iter=10**6),
            "knn": lambda: KNeighborsRegressor(model["k"]),
        }[kind]()
        pipeline = make_pipeline(StandardScaler(), last).fit(rows[names].values, y.values)
        return lambda new: pipeline.predict(new[names].values)
    if kind == "fold-ensemble":
        folds = [
            periods[r == "train"] for r in roles({"kind": "k-fold", "folds": model["folds"]}, len(periods), data.purge)
        ]
        members = [fit(model["model"], within(rows, f), f, data, {}) for f in folds]
        return lambda new: np.mean([m(new) for m in members], axis=0)
    members = [fit(m, rows, periods, data, {}) for m in model["models"]]
    if kind == "average":
        return lambda new: np.mean([m(new) for m in members], axis=0)
    forecasts = [inner(m, model["split"], rows, periods, data) for m in model["models"]]
    actual = y.loc[forecasts[0].index]
    if kind == "stack":
        weights = nnls(np.column_stack(forecasts), actual.values)[0]
        return lambda new: np.column_stack([m(new) for m in members]) @ weights
    notes["scores"] = [score(model["metric"], f, actual) for f in forecasts]
    return members[best(notes["scores"], model["metric"])]


def replay(path: Path) -> dict[str, pd.DataFrame]:
    experiment = json.loads(path.read_text())
    data = Data(experiment, path.parent)
    usable = data.latest.dropna().index.get_level_values(0)
    span = np.arange(usable.min(), usable.max() + 1)
    day = lambda period: data.grid[period].strftime("%Y-%m-%d")
    actual = data.first_release() if data.target.get("actual") == "first" else data.latest.label.dropna()
    out = {name: [] for name in ("splits", "predictions", "scores", "coefficients", "choices")}
    for run in experiment["runs"]:
        name, model, pooled, record = run["name"], run["model"], [], []
        honest = run["split"]["kind"] in ("holdout", "walk-forward") and "revised-data" not in run.get("leaks", [])
        at = data.at if honest else lambda _: data.latest
        for number, role in enumerate(roles(run["split"], len(span), data.purge), 1):
            key = {"run": name, "split": number}
            train, test = span[role == "train"], span[role == "test"]
            rows = within(at(test[0]), train).dropna()
            new = pd.concat([within(at(t), [t]) for t in test]).dropna(subset=data.names)
            new = new[new.index.isin(actual.index)]
            if rows.empty or new.empty:
                continue
            for what, stretch in itertools.groupby(zip(role, span), key=lambda pair: pair[0]):
                stretch = [period for _, period in stretch]
                if what:
                    out["splits"].append(key | {"role": what, "first": day(stretch[0]), "last": day(stretch[-1])})
            notes = {}
            if model.get("rule") == "record":
                members = [fit(m, rows, train, data, {}) for m in model["models"]]
                known = data.first_release(test[0])
                past = (
                    pd.concat(record)
                    if record
                    else pd.DataFrame(index=new.index[:0], columns=range(len(members)), dtype=float)
                )
                past = past[past.index.isin(known.index) & (past.index.get_level_values(0) <= train[-1])]
                notes["scores"] = [score(model["metric"], past[c], known.loc[past.index]) for c in past]
                record.append(pd.DataFrame({c: m(new) for c, m in enumerate(members)}, new.index))
                predict = members[best(notes["scores"], model["metric"])]
            else:
                predict = fit(model, rows, train, data, notes)
            made = pd.DataFrame({"p": predict(new), "y": actual.reindex(new.index), "b": rows.label.mean()}).dropna()
            pooled.append(made)
            for (period, entity), r in made.iterrows():
                out["predictions"].append(
                    key | {"date": day(period), "entity": entity, "predicted": r.p, "actual": r.y}
                )
            if "ols" in notes:
                o = notes["ols"]
                for term in o.params.index:
                    figures = {
                        "estimate": o.params[term],
                        "std_error": o.bse[term],
                        "statistic": o.tvalues[term],
                        "p_value": o.pvalues[term],
                    }
                    out["coefficients"].append(key | {"term": term} | figures)
            for c, value in enumerate(notes.get("scores", [])):
                chosen = c == best(notes["scores"], model["metric"])
                out["choices"].append(key | {"candidate": c + 1, "score": value, "chosen": str(chosen).lower()})
        made = pd.concat(pooled)
        for metric in ("hit_ratio", "hit_ratio_by_date", "rmse", "mae", "r2", "correlation", "uncentred_correlation"):
            out["scores"].append({"run": name, "metric": metric, "value": score(metric, made.p, made.y, made.b)})
    return {name: pd.DataFrame(rows) for name, rows in out.items() if rows}
