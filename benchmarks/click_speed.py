"""Time `itemknn` against implicit's cosine model, and the `ranker` command, on Tianchi's testA.

    python benchmarks/click_speed.py DATA_FOLDER

DATA_FOLDER holds tianchi/ and tianchi_extra/. Peak memory is read the Linux way.
"""

import resource
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from implicit.nearest_neighbours import CosineRecommender
from scipy import sparse

from helpers.clicklog import protocols
from helpers.clicklog.collaborative import ItemKNN
from helpers.clicklog.timeline import Timeline
from helpers.course.display import MEASURED
from helpers.data.clicks import ClickLog, read_click_log
from helpers.data.files import write_csv


def ours(log: ClickLog, users: np.ndarray) -> np.ndarray:
    line = Timeline(log)
    return ItemKNN().fit(line).recommend(line.ask_after_last_click(users), 50)


def peer(log: ClickLog, users: np.ndarray, compact: bool) -> np.ndarray:
    """implicit's defaults, with a column for every article or, faster, only for clicked ones."""
    columns, articles = log.clicks["article"], log.articles.index
    if compact:
        columns, articles = pd.factorize(columns)
    clicked = sparse.csr_matrix((np.ones(len(columns)), (log.clicks["user"], columns)))
    model = CosineRecommender()
    with warnings.catch_warnings(action="ignore"):  # implicit warns about its own conversion
        model.fit(clicked, show_progress=False)
    lists = model.recommend(users, clicked[users], N=50)[0]
    return np.where(lists >= 0, articles.to_numpy()[lists], -1)


def main(folder: Path) -> None:
    log, answers = read_click_log(folder / "tianchi"), folder / "tianchi_extra/testA_answers.csv"
    task = protocols.contest(log, answers)
    users, rows = task.requests.user, []
    contenders = {
        "itemknn": lambda: ours(log, users),
        "implicit cosine, all articles": lambda: peer(log, users, compact=False),
        "implicit cosine, clicked articles": lambda: peer(log, users, compact=True),
    }
    for name, run in [*contenders.items()] * 5:
        started = time.perf_counter()
        lists = run()
        seconds = time.perf_counter() - started
        rows.append((name, seconds, protocols.evaluate(lists[:, :5], task)["mrr"], np.nan))
    with tempfile.TemporaryDirectory() as scratch:
        out, started = Path(scratch) / "lists.csv", time.perf_counter()
        command = [sys.executable, "-m", "helpers", "recommend", str(folder / "tianchi")]
        command += ["--model", "ranker", "-k", "5", "--users", str(answers), "--out", str(out)]
        subprocess.run(command, check=True)
        seconds, ids = time.perf_counter() - started, pd.read_csv(out, index_col=0, dtype="str")
    lists = log.article_ids.get_indexer(ids.to_numpy().ravel()).reshape(ids.shape)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
    rows.append(("ranker, files to file", seconds, protocols.evaluate(lists, task)["mrr"], peak))
    table = pd.DataFrame(rows, columns=["what", "seconds", "mrr@5", "peak GiB"])
    table = table.groupby("what", sort=False, as_index=False).median().round(4)
    print(table.to_string(index=False))
    write_csv(table, MEASURED / "click_speed.csv")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
