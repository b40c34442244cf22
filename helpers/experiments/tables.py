"""An experiment's results as CSV, LaTeX and a plot."""

import json
import re
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from helpers.course.impressions import LABELS
from helpers.course.plots import intervals, set_style
from helpers.data.files import InputError, atomic, write_csv
from helpers.evaluation.intervals import mean_interval, seeded_interval
from helpers.experiments.plan import Pairs, names_in

Results = dict[str, dict[int, pd.DataFrame]]  # name -> seed -> a row for each impression
HEADS = {"auc": "AUC", "mrr": "MRR", "ndcg@5": "nDCG@5", "ndcg@10": "nDCG@10"} | LABELS


def each_run(results: Results) -> pd.DataFrame:
    """A row for each run. `auc_margin` is half the width of its 95% interval."""
    return pd.DataFrame(
        {"name": name, "seed": seed, "impressions": table.epochs.count()}
        | table.mean().to_dict()
        | {"auc_margin": 1.96 * table.auc.sem()}
        for name, by_seed in results.items()
        for seed, table in by_seed.items()
    )


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    """The paper's kind of table: each measure's mean and standard deviation over the seeds."""
    groups = runs.groupby("name", sort=False)
    table = groups[list(HEADS)].agg(["mean", "std"])
    table.columns = [name if kind == "mean" else f"{name}_sd" for name, kind in table.columns]
    return table.assign(seeds=groups.size(), impressions=groups.impressions.first()).reset_index()


def differences(pairs: Pairs, results: Results) -> pd.DataFrame:
    """`low` and `high` allow for seeds and impressions, the `paired` two for impressions alone."""
    rows = []
    for name, against in pairs:
        for measure in LABELS:
            first, second = results[name], results[against]
            gaps = pd.DataFrame({s: first[s][measure] - second[s][measure] for s in first}).dropna()
            if len(gaps):
                both, paired = seeded_interval(gaps.T), mean_interval(gaps.mean(axis=1))
                rows.append(
                    {"name": name, "against": against, "seeds": len(first), "measure": measure}
                    | both._asdict()
                    | {"paired_low": paired.low, "paired_high": paired.high}
                    | {"verdict": both.verdict}
                )
    return pd.DataFrame(rows)


def latex(table: pd.DataFrame) -> str:
    """`summary` in percent, as the paper prints it. Needs the booktabs package."""

    def cell(mean: float, sd: float) -> str:
        spread = "" if pd.isna(sd) else rf" $\pm$ {100 * sd:.2f}"
        return "--" if pd.isna(mean) else f"{100 * mean:.2f}{spread}"

    def text(name: str) -> str:
        return re.sub(r"[\\{}$&#^_%~]", lambda sign: rf"\symbol{{{ord(sign[0])}}}", name)

    rows = [
        " & ".join([text(row["name"]), *(cell(row[m], row[f"{m}_sd"]) for m in HEADS)]) + r" \\"
        for _, row in table.iterrows()
    ]
    head = [rf"\begin{{tabular}}{{l{'r' * len(HEADS)}}}", r"\toprule"]
    head += [" & ".join(["", *HEADS.values()]) + r" \\", r"\midrule"]
    return "\n".join([*head, *rows, r"\bottomrule", r"\end{tabular}", ""])


def plot(gaps: pd.DataFrame, title: str) -> Figure:
    """A panel for each measure, and a row for each comparison."""
    set_style()
    labels = gaps.name + " \N{MINUS SIGN} " + gaps.against
    figure = Figure((13, 1.3 + 0.35 * labels.nunique()))
    for ax, (measure, label) in zip(figure.subplots(1, len(LABELS), sharey=True), LABELS.items()):
        part = gaps.set_index(labels)[(gaps.measure == measure).to_numpy()].reindex(labels.unique())
        rows = dict(zip(part.index, part[["mean", "low", "high"]].to_numpy()))
        intervals(rows, f"difference in {label}", line=0, ax=ax)
        ax.locator_params(axis="x", nbins=4)
    figure.suptitle(f"{title}: 95% intervals over impressions and {gaps.seeds.max()} seed(s)")
    return figure


def check_target(out: Path, title: str, stamp: dict[str, str], overwrite: bool) -> None:
    """Tables may gain seeds and rows. Those of other settings or data are replaced on request."""
    if overwrite or not (out / f"{title}.csv").exists():
        return
    kept = out / "runs" / f"{title}.json"
    if not kept.exists() or not json.loads(kept.read_bytes()).items() <= stamp.items():
        raise InputError(
            f"{out / title}.csv comes from other settings, models or data. "
            "Choose another --out, or add --overwrite."
        )


def write(out: Path, title: str, pairs: Pairs, results: Results, stamp: dict[str, str]) -> None:
    with atomic(out / "runs" / f"{title}.json") as scratch:
        scratch.write_text(json.dumps(stamp, indent=2), encoding="utf-8")
    runs = each_run({name: results[name] for name in names_in(pairs)})
    table, gaps = summary(runs), differences(pairs, results)
    for suffix, frame in {"": table, "_runs": runs, "_differences": gaps}.items():
        write_csv(frame.round(5), out / f"{title}{suffix}.csv")
    with atomic(out / f"{title}.tex") as scratch:
        scratch.write_text(latex(table), encoding="utf-8")
    with atomic(out / f"{title}.png") as scratch:
        plot(gaps, title).savefig(scratch, dpi=130)


def as_text(out: Path, title: str) -> str:
    table = pd.read_csv(out / f"{title}.csv", index_col="name")[["seeds", *HEADS]]
    text = table.rename(columns=HEADS).rename_axis(None).round(3).to_string(na_rep="-")
    return f"{text}\nWrote {out / title}.csv, .tex, .png, _runs.csv and _differences.csv"
