"""Counts that are known from outside our readers."""

import numpy as np

from helpers.data.clicks import read_click_log
from helpers.data.mind import read_mind, read_news


def test_tianchi(real_data):
    log = read_click_log(real_data / "tianchi")
    assert log.clicks.file.value_counts().tolist() == [1_112_623, 518_010]
    assert (len(log.user_ids), len(log.articles), len(log.incomplete)) == (250_000, 364_047, 0)


def test_globo(real_data):
    log = read_click_log(real_data / "globo_day1")
    assert (len(log.clicks), len(log.user_ids)) == (118_339, 39_218)
    assert log.embeddings.shape == (4_097, 250) and np.isfinite(log.embeddings).all()
    assert log.articles.created.notna().sum() == 1_375


def test_ebnerd(real_data):
    assert [len(split) for split in read_mind(real_data / "ebnerd")] == [24_620, 13_508]


def test_mind_agrees_with_splitting_lines_by_hand(real_data):
    train, dev = read_mind(real_data / "mind")
    assert (len(train), len(dev)) == (5_630, 1_306)
    lines = (real_data / "mind" / "dev" / "behaviors.tsv").read_text("utf-8").splitlines()
    ids, labels = dev.news.id.to_numpy(), iter(dev.labels)
    for i, line in enumerate(lines):
        history, shown = line.split("\t")[3:]
        assert list(ids[dev.history(i)]) == history.split()
        assert [f"{name}-{next(labels):d}" for name in ids[dev.candidates[i]]] == shown.split()


def test_mind_titles_keep_their_quote_marks(real_data):
    content = (real_data / "mind" / "news_all.tsv").read_bytes()
    news = read_news(content, "news_all.tsv")
    rows = [line.decode().split("\t") for line in content.splitlines()]
    assert len(news) == 51_834
    assert news.title.tolist() == [row[3].strip() for row in rows]
    assert news.abstract.tolist() == [row[4].strip() for row in rows]
    assert any(text.startswith('"') for row in rows for text in row[3:5])
