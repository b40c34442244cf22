"""The click models by name, and from a folder of clicks to a file of lists."""

import inspect
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from helpers.clicklog.base import Popular, Recent, Recommender
from helpers.clicklog.cleaning import described
from helpers.clicklog.collaborative import ALS, ItemKNN, UserKNN
from helpers.clicklog.fusion import FusionLSTM
from helpers.clicklog.history import HistoryLSTM
from helpers.clicklog.ranker import Ranker
from helpers.clicklog.timeline import Timeline
from helpers.data.clicks import ClickLog, read_click_log, read_user_ids
from helpers.data.files import InputError, write_csv
from helpers.settings import choose, unknown
from helpers.training.devices import pick_device

MODELS: dict[str, Callable[..., Recommender]] = {
    "popular": Popular,
    "recent": Recent,
    "userknn": UserKNN,
    "itemknn": ItemKNN,
    "als": ALS,
    "lstm-early": partial(FusionLSTM, fusion="early"),
    "lstm-late": partial(FusionLSTM, fusion="late"),
    "lstm-history": HistoryLSTM,
    "ranker": Ranker,
}


def make_model(name: str, seed: int = 0, device: str = "auto", **settings: Any) -> Recommender:
    """A model by name. `seed` and `device` go to the models that have a use for them."""
    build = choose("model", name, MODELS)
    pick_device(device)
    takes = inspect.signature(build).parameters
    for setting in settings.keys() - takes.keys():
        raise unknown(f"{name} setting", setting, takes)
    shared = {key: value for key, value in {"seed": seed, "device": device}.items() if key in takes}
    return build(**shared, **settings)


def recommend(
    log: ClickLog, model: Recommender, k: int, users: pd.Index | None = None, now: bool = False
) -> pd.DataFrame:
    """Fit on the whole log, and list each reader's likeliest next articles by their ids.

    A list is for the moment after the reader's last click, as in Tianchi's contest, or with `now`
    for the end of the log. `users` defaults to the log's `user_predict`, or else to everybody.
    """
    if users is None:
        users = log.user_ids if log.to_predict is None else log.user_ids[log.to_predict]
    codes = log.user_ids.get_indexer(users.astype("str"))
    if strangers := (~np.isin(codes, log.clicks["user"])).sum():
        warnings.warn(f"{strangers:,} of {len(users):,} readers have no clicks.", stacklevel=2)
    if len(log.incomplete):
        message = f"Left out {len(log.incomplete):,} rows without a reader, an article or a time."
        warnings.warn(message, stacklevel=2)
    usable = described(log)[log.clicks["article"]] | (not model.reads_articles)
    if not usable.any():
        raise InputError(f"{log.name}: no clicked article is fully described. Check their ids.")
    if not usable.all():
        message = f"Left out {(~usable).sum():,} clicks on articles with an empty description."
        warnings.warn(message, stacklevel=2)
    line = Timeline(log, log.clicks[usable])
    requests = line.ask(codes, line.end) if now else line.ask_after_last_click(codes)
    lists = model.fit(line, "on return" if now else "last click").recommend(requests, k)
    ids = np.append(log.article_ids.to_numpy(object), "")  # -1, an unfilled place, picks the ""
    frame = pd.DataFrame(ids[lists], columns=[f"article_{place + 1}" for place in range(k)])
    frame.insert(0, "user_id", users)
    return frame


def recommend_to_file(
    data: str | Path,
    model: str,
    k: int,
    out: str | Path,
    users: str | Path | None = None,
    seed: int = 0,
    device: str = "auto",
    now: bool = False,
) -> pd.DataFrame:
    """`recommend`, from a folder of click files to a CSV file."""
    recommender = make_model(model, seed, device)
    wanted = None if users is None else read_user_ids(users)
    lists = recommend(read_click_log(data), recommender, k, wanted, now)
    write_csv(lists, Path(out))
    return lists
