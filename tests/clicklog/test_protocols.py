from dataclasses import replace

import numpy as np
import pytest

from helpers.clicklog import protocols
from helpers.clicklog.base import Popular, Recent
from helpers.clicklog.timeline import Timeline
from helpers.data.clicks import read_click_log
from helpers.data.files import InputError

TRAIN = [(0, 0, 0), (0, 1, 1), (0, 2, 2), (1, 0, 3), (2, 0, 4), (3, 1, 5), (3, 3, 6), (1, 3, 7.5)]
LATER = [(2, 4, 8), (4, 4, 9), (1, 5, 10), (1, 0, 10.1), (1, 4, 10.2), (3, 2, 10.3), (4, 5, 11)]


@pytest.fixture
def log(make_log):
    return make_log((TRAIN + LATER)[::-1])


def test_at_the_cut_tests_the_busiest_readers_who_come_back(log):
    task = protocols.at_the_cut(log, readers=2, share=8 / 15)
    assert task.requests.user.tolist() == [1, 3]  # 0 never returns, and 2 has fewer clicks
    assert [row.nonzero()[0].tolist() for row in task.answers.toarray()] == [[4, 5], [2]]
    assert task.next_click.tolist() == [5, 2]
    assert protocols.make_lists(Popular(), task, 3).tolist() == [[1, 2, -1], [0, 2, -1]]
    scores = protocols.evaluate(np.array([[1, 2], [0, 2]]), task)
    assert (scores["hit"], scores["mrr"], scores["coverage"]) == (0.5, 0.25, 0.5)


def test_the_papers_candidates_are_the_tested_readers_later_clicks(log):
    task = protocols.at_the_cut(log, readers=2, share=8 / 15, candidates="paper")
    assert np.flatnonzero(task.requests.candidates).tolist() == [0, 2, 4, 5]


def test_on_return_sees_strictly_earlier_clicks(log):
    task = protocols.on_return(log, readers=3, share=8 / 15)
    assert task.requests.user.tolist() == [1, 3, 2]
    assert task.requests.horizon.tolist() == [10, 13, 8]
    assert protocols.make_lists(Recent(), task, 1)[0].tolist() == [4]  # not their own click on 5


def test_every_return_asks_just_before_each_later_visit(log):
    task = protocols.every_return(log, 100, share=8 / 15)
    cases = set(zip(task.requests.user, task.next_click, task.requests.horizon))
    assert {(2, 4, 8), (1, 5, 10), (3, 2, 13), (4, 5, 14)} <= cases
    assert (1, 4, 12) not in cases and len(task.train) == 8


def test_last_click_hides_exactly_that_click(log):
    task = protocols.last_click(log)
    assert (task.requests.user.tolist(), task.next_click.tolist()) == ([1], [4])
    assert len(task.train) == 14
    assert task.requests.seen.indices.tolist() == [0, 3, 5]


def test_a_contest_reads_its_answers_from_a_file(log, tmp_path):
    path = tmp_path / "answers.csv"
    path.write_text("user_id,click_article_id\nu3,a5\n")
    task = protocols.contest(log, path)
    assert (task.requests.user.tolist(), task.next_click.tolist()) == ([3], [5])
    path.write_text("user_id,click_article_id\nu3,a99\n")
    with pytest.raises(InputError, match="ids that test log has"):
        protocols.contest(log, path)


@pytest.mark.parametrize("protocol", protocols.PROTOCOLS.values())
def test_a_log_with_nobody_to_test_is_refused(protocol, make_log):
    with pytest.raises(InputError, match="Use a longer log"):
        protocol(make_log([(0, 0, 0), (1, 1, 1), (2, 0, 2)]))


@pytest.mark.parametrize("setting", [{"share": 1}, {"readers": 0}, {"candidates": "some"}])
def test_bad_settings_are_refused(log, setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        protocols.at_the_cut(log, **setting)


def test_counts_agree_with_a_plain_filter(planted):
    line = Timeline(planted)
    requests = line.ask(line.user[500::200], line.time[500::200])
    counts = requests.most_clicked(200, before=3, after=3).toarray()
    for row, (user, time) in enumerate(zip(requests.user, requests.time)):
        earlier = line.clicks[line.clicks.time < time]
        window = earlier[earlier.time >= time - 3 * 3_600_000]
        np.testing.assert_array_equal(counts[row], np.bincount(window.article, minlength=160))
        newest = earlier.index[earlier.user == user][::-1][:3].tolist()
        assert requests.history(3)[row].tolist() == newest + [-1] * (3 - len(newest))


def test_a_straggler_does_not_move_the_end_of_the_log(make_log):
    line = Timeline(make_log([(0, 0, minute / 60) for minute in range(600)] + [(0, 0, 900)]))
    assert line.end == line.time[-2] + 1


def test_the_baselines_on_tianchi(real_data):
    log = read_click_log(real_data / "tianchi")
    log = replace(log, clicks=log.clicks[log.clicks.file.str.startswith("train")])
    task = protocols.at_the_cut(log)
    assert protocols.per_reader(protocols.make_lists(Popular(), task), task).hit.sum() == 71
