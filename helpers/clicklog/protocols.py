"""Four ways to turn a click log into a test, and the one evaluator behind them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from helpers.clicklog.base import Recommender
from helpers.clicklog.matrices import table, without
from helpers.clicklog.timeline import Requests, Timeline
from helpers.data import cells
from helpers.data.clicks import ARTICLE, USER, ClickLog
from helpers.data.files import InputError
from helpers.data.tables import read_table
from helpers.evaluation.lists import coverage, list_scores


class TooFewClicks(InputError):
    """The log has no reader whom the protocol could test."""


@dataclass(frozen=True)
class Task:
    """A model gets `train` and `requests`. Only the evaluator reads the rest."""

    protocol: str
    train: Timeline
    requests: Requests
    answers: sparse.csr_array  # [requests, articles]: 1 for each held-out click
    next_click: np.ndarray  # [requests]: the article of the very first held-out click

    def __post_init__(self) -> None:
        if not len(self.train) or not len(self.requests):
            raise TooFewClicks(
                f"{self.train.log.name}: no reader has clicks both to learn from and to hold out "
                f"under the protocol '{self.protocol}'. Use a longer log."
            )


def make_task(
    protocol: str,
    train: Timeline,
    requests: Requests,
    held_out: pd.DataFrame,
    candidates: str = "all",
) -> Task:
    """Match held-out clicks to the requests. What a reader has seen is never an answer.

    `candidates="paper"` ranks only articles that the tested readers go on to click, as Huang's
    test set appears to. Nobody knows that set in advance, so it is a leak.
    """
    if candidates not in ("all", "paper"):
        raise InputError(f"candidates is 'all' or 'paper', not {candidates!r}.")
    rows = pd.Index(requests.user).get_indexer(held_out["user"])
    rows, articles = rows[rows >= 0], held_out["article"].to_numpy()[rows >= 0]
    answers = without(table(rows, articles, requests.shape), requests.seen)
    if candidates == "paper":
        requests = replace(requests, candidates=np.isin(np.arange(train.n_articles), articles))
    return Task(protocol, train, requests, answers, articles[np.unique(rows, return_index=True)[1]])


def split(
    log: ClickLog, ordered: pd.DataFrame, share: float, readers: int
) -> tuple[Timeline, pd.DataFrame, np.ndarray]:
    """The first rows, the rest, and the busiest readers of the first who are also in the rest."""
    if not 0 < share < 1 or readers < 1:
        raise InputError(f"Need 0 < share < 1 and readers >= 1, not {share} and {readers}.")
    size = int(share * len(ordered))
    train, later = ordered.iloc[:size], ordered.iloc[size:]
    counts = np.bincount(train["user"], minlength=len(log.user_ids))
    both = np.intersect1d(train["user"], later["user"])
    return Timeline(log, train), later, both[np.argsort(-counts[both], kind="stable")[:readers]]


def shuffled(
    log: ClickLog, readers: int = 466, share: float = 0.8, candidates: str = "all", seed: int = 0
) -> Task:
    """Hold out random rows. The future leaks into training; this exists to show what that does."""
    order = np.random.default_rng(seed).permutation(len(log.clicks))
    train, later, users = split(log, log.clicks.iloc[order], share, readers)
    requests = train.ask(users, train.end if len(train) else 0, hindsight=True)
    return make_task("shuffled", train, requests, later, candidates)


def at_the_cut(
    log: ClickLog, readers: int = 466, share: float = 0.8, candidates: str = "all"
) -> Task:
    """Split by time and make every list at the cut."""
    train, later, users = split(log, Timeline(log).clicks, share, readers)
    requests = train.ask(users, train.time.max(initial=0) + 1)
    return make_task("at the cut", train, requests, later, candidates)


def on_return(log: ClickLog, readers: int = 466, share: float = 0.8) -> Task:
    """Split by time and make a reader's list when they first come back, from earlier clicks."""
    everything = Timeline(log)
    train, later, users = split(log, everything.clicks, share, readers)
    returns = later.groupby("user")["time"].first()[users].to_numpy()
    return make_task("on return", train, everything.ask(users, returns), later)


def every_return(log: ClickLog, requests: int, seed: int = 0, share: float = 0.6) -> Task:
    """Like `on_return`, with more cases: the first click of every later visit by a known
    reader, and of one in ten by a new one."""
    line = Timeline(log)
    cut = int(share * len(line))
    opens = cut + np.flatnonzero(~line.continues[cut:] | (line.previous[cut:] < cut))
    rng = np.random.default_rng(seed)
    opens = opens[(line.previous[opens] >= 0) | (rng.random(len(opens)) < 0.1)]
    chosen = np.sort(rng.permutation(opens)[:requests])
    asked, articles = line.ask(line.user[chosen], line.time[chosen]), line.article[chosen]
    answers = without(table(np.arange(len(chosen)), articles, asked.shape), asked.seen)
    return Task("on return", Timeline(log, line.clicks.iloc[:cut]), asked, answers, articles)


def last_click(log: ClickLog, readers: int = 50_000, seed: int = 0) -> Task:
    """Hide the last click of random readers, where it carries on a visit. As in Tianchi's
    contest, other readers' later clicks stay visible."""
    line = Timeline(log)
    last = np.flatnonzero(~line.clicks["user"].duplicated(keep="last") & line.continues)
    hidden = np.sort(np.random.default_rng(seed).permutation(last)[:readers])
    train = Timeline(log, line.clicks.drop(index=hidden))
    requests = train.ask_after_last_click(line.user[hidden])
    return make_task("last click", train, requests, line.clicks.iloc[hidden])


def contest(log: ClickLog, answers: Path) -> Task:
    """`last_click` for a log whose last clicks are already removed and kept in a file."""
    rows = read_table(answers, USER | ARTICLE)
    held_out = pd.DataFrame(
        {
            "user": log.user_ids.get_indexer(cells.ids(rows["user"])),
            "article": log.article_ids.get_indexer(cells.ids(rows["article"])),
        }
    )
    if (held_out < 0).any(axis=None) or held_out["user"].duplicated().any():
        raise InputError(f"{answers}: need one row per reader, with ids that {log.name} has.")
    train = Timeline(log)
    requests = train.ask_after_last_click(held_out["user"].to_numpy())
    return make_task("last click", train, requests, held_out)


PROTOCOLS: dict[str, Callable[..., Task]] = {
    "shuffled": shuffled,
    "at the cut": at_the_cut,
    "on return": on_return,
    "last click": last_click,
}


def make_lists(model: Recommender, task: Task, k: int = 50) -> np.ndarray:
    """Fit the model on the task's training clicks and answer its requests."""
    return model.fit(task.train, task.protocol).recommend(task.requests, k)


def per_reader(lists: np.ndarray, task: Task) -> pd.DataFrame:
    """Each reader's list scores, and `next_hit`: was their very next click on the list?"""
    next_hit = (lists == task.next_click[:, None]).any(axis=1)
    return list_scores(lists, task.answers).assign(next_hit=next_hit.astype(float))


def evaluate(lists: np.ndarray, task: Task) -> dict[str, float]:
    """Mean scores, and coverage of the articles that were clicked in training or are answers."""
    catalogue = np.union1d(task.requests.timeline.article, task.answers.indices)
    covered = coverage(np.where(np.isin(lists, catalogue), lists, -1), len(catalogue))
    return per_reader(lists, task).mean().to_dict() | {"coverage": covered}
