"""`helpers.own` on real logs, each turned into two tables.

    python benchmarks/own_data.py REAL_DATA ebnerd|tianchi [SETTING=VALUE]...

With the defaults it writes helpers/course/measured/own_NAME.csv. docs/data.md describes the
folder. Times are CPU seconds.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from helpers import own
from helpers.course.display import MEASURED
from helpers.data.mind import read_mind


def ebnerd(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The clicks of both splits. What was shown and the undated histories are thrown away."""
    splits, clicks = read_mind(folder / "ebnerd"), []
    for split in splits:
        rows = split.rows.iloc[split.candidates.owners[split.clicked()]]
        ids = split.news.id.to_numpy()[split.candidates.values[split.clicked()]]
        clicks.append(rows[["user", "time"]].assign(article=ids))
    news = pd.concat(split.news for split in splits).drop_duplicates("id")
    return pd.concat(clicks), news.drop(columns="title_entities")


def tianchi(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """It has no headlines, so an article's category stands in for one."""
    news = pd.read_csv(folder / "tianchi" / "articles.csv.gz")
    clicks = pd.read_csv(folder / "tianchi" / "train_click_log.csv.gz")
    return clicks, news.assign(title="category " + news.category_id.astype(str))


def timed(label: str, work: Callable[[], Any]) -> Any:
    started = time.process_time()
    result = work()
    print(f"{label}: {time.process_time() - started:.2f} s", flush=True)
    return result


def main(folder: Path, name: str, settings: dict[str, Any]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        files, saved = [Path(scratch, "clicks.csv"), Path(scratch, "news.csv")], Path(scratch, "m")
        for table, file in zip({"ebnerd": ebnerd, "tianchi": tianchi}[name](folder), files):
            table.to_csv(file, index=False)
        tables = timed("read", lambda: own.read(files[0], files[1], warn=False))
        print(tables)
        trained = timed("fit", lambda: own.fit(tables, **settings))
        print(trained, trained.report.round(3).to_string(), sep="\n")
        if not settings:
            trained.report.round(4).to_csv(MEASURED / f"own_{name}.csv", index_label="ranking")
        timed("save", lambda: trained.save(saved))
        model = timed("load", lambda: own.load(saved))
    readers = tables.clicks.reader.drop_duplicates(keep="last").tail(1000)
    timed("the first list", lambda: model.recommend(readers.iloc[0]))
    timed("another list", lambda: model.recommend(readers.iloc[1]))
    lists = timed("1,000 lists", lambda: model.recommend_all(readers))
    print(f"Reasons that name a click: {lists.because.ne('').mean():.0%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], dict(pair.split("=") for pair in sys.argv[3:]))
