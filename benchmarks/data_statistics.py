"""The tables of data/README.md: the simulated newsroom beside the real sets.

    python benchmarks/data_statistics.py REAL_DATA

REAL_DATA is laid out as docs/data.md describes. A set that is not there is left out.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.data.clicks import read_click_log
from helpers.data.mind import read_mind

HOUR = 3_600_000


def top_share(values: pd.Series, fraction: float) -> str:
    """The share of all rows that belongs to the commonest `fraction` of the distinct values."""
    counts = values.value_counts()
    return f"{counts.head(round(fraction * len(counts))).sum() / len(values):.0%}"


def click_statistics(dataset: str | Path) -> dict[str, str]:
    log = read_click_log(dataset)
    clicks = log.clicks.sort_values("time")
    created = log.articles.reindex(columns=["created"]).created.to_numpy()
    age = ((clicks.time - created[clicks.article]) / HOUR).dropna()
    day = (clicks.time - clicks.time.min()) // (24 * HOUR)
    busiest = clicks[day == day.mode()[0]]
    since_first = clicks.time - clicks.groupby("article").time.transform("min")
    return {
        "Clicks": f"{len(clicks):,}",
        "Readers": f"{clicks.user.nunique():,}",
        "Clicked articles": f"{clicks.article.nunique():,}",
        "Days that hold 99% of clicks": f"{day.quantile(0.99) + 1:.0f}",
        "Clicks a reader, median": f"{clicks.user.value_counts().median():.0f}",
        "Clicks by the top 10% of readers": top_share(clicks.user, 0.1),
        "Clicks on the top 1% of articles": top_share(clicks.article, 0.01),
        "Clicks on the top 10% of articles": top_share(clicks.article, 0.1),
        "Busiest day's clicks on its top 10": (
            f"{busiest.article.value_counts().head(10).sum() / len(busiest):.0%}"
        ),
        "Hours since the article's first click, median": f"{since_first.median() / HOUR:.1f}",
        "Hours since publication, median": f"{age.median():.1f}" if len(age) else "no dates",
        "Clicks before publication": f"{(age < 0).mean():.2%}" if len(age) else "no dates",
        "Repeats of a reader and article": f"{clicks.duplicated(['user', 'article']).mean():.2%}",
    }


def impression_statistics(dataset: str | Path) -> dict[str, str]:
    train, dev = read_mind(dataset)
    shown, labels = train.candidates, train.clicked()
    histories = train.histories.lengths[train.rows.history]
    words = train.news.title.str.lower().str.findall(r"\w+")
    newcomers = ~dev.rows.user.isin(train.rows.user)
    seen = train.news.id.iloc[np.unique(shown.values)]
    unseen = ~dev.news.id.isin(seen).to_numpy()[dev.candidates.values]
    return {
        "Impressions, train / dev": f"{len(train):,} / {len(dev):,}",
        "Readers": f"{train.rows.user.nunique():,}",
        "Articles in `news.tsv`": f"{len(train.news):,}",
        "Candidates an impression, mean": f"{shown.lengths.mean():.1f}",
        "Clicks an impression, mean": f"{labels.sum() / len(train):.2f}",
        "History length, median": f"{np.median(histories):.0f}",
        "Empty histories": f"{(histories == 0).mean():.1%}",
        "Clicks on the top 10% of articles": top_share(pd.Series(shown.values[labels]), 0.1),
        "Words a title, mean": f"{words.str.len().mean():.1f}",
        "Distinct title words": f"{words.explode().nunique():,}",
        "Dev impressions by readers new to train": f"{newcomers.mean():.0%}",
        "Dev candidates never shown in train": f"{unseen.mean():.0%}",
    }


def print_table(describe: Callable[[str | Path], dict[str, str]], sets: dict[str, Path]) -> None:
    columns = {"Simulated": describe("sample")}
    columns |= {name: describe(folder) for name, folder in sets.items() if folder.is_dir()}
    print(f"| | {' | '.join(columns)} |\n|---|{'---:|' * len(columns)}")
    for name, row in pd.DataFrame(columns).iterrows():
        print(f"| {name} | {' | '.join(row)} |")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare the sample with the real sets.")
    parser.add_argument("real_data", type=Path)
    real = parser.parse_args().real_data
    if not real.is_dir():
        parser.error(f"no folder '{real}'")
    print_table(
        click_statistics, {"Tianchi": real / "tianchi", "Globo, day 1": real / "globo_day1"}
    )
    print_table(impression_statistics, {"MIND sample": real / "mind", "EB-NeRD": real / "ebnerd"})


if __name__ == "__main__":
    main()
