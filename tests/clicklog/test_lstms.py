import math

import numpy as np
import pytest
import torch

from helpers.clicklog import protocols
from helpers.clicklog.fusion import FusionLSTM, LateFusion
from helpers.clicklog.history import LOSSES, HistoryLSTM
from helpers.clicklog.recommend import make_model
from helpers.clicklog.sampling import crowd_negatives, paper_samples, uniform_negatives
from helpers.clicklog.timeline import HOUR, Timeline
from helpers.data.files import InputError


@pytest.fixture(scope="module")
def line(planted):
    return Timeline(planted)


def test_labels_agree_with_the_user_item_table(line):
    rng = np.random.default_rng(0)
    for samples in (uniform_negatives(line, 3, rng), paper_samples(line, rng, 50, 0.5, 0.1)):
        cells = line.user_item()[line.user[samples.click], samples.article.to_numpy()]
        np.testing.assert_array_equal(cells, samples.label)
        assert set(samples.label) == {0, 1}


def test_the_papers_sample_takes_its_shares_of_the_pivot(line):
    busiest = line.clicks.user.value_counts().sort_index().nlargest(50).index
    own = line.clicks[line.clicks.user.isin(busiest)]
    zeros = 50 * own.article.nunique() - len(own)
    samples = paper_samples(line, np.random.default_rng(0), 50, 0.1, 0.2)
    assert set(line.user[samples.click]) <= set(busiest)
    assert samples.label.sum() == math.ceil(0.1 * len(own))
    assert (samples.label == 0).sum() == pytest.approx(0.2 * zeros, rel=0.05)


def test_crowd_negatives_were_clicked_within_the_hour(line):
    drawn = crowd_negatives(line, line.time[::100], 20, np.random.default_rng(0))
    for time, articles in zip(line.time[::100], drawn):
        assert set(articles) <= set(line.article[abs(line.time - time) <= HOUR])


def test_late_fusion_has_the_papers_layers():
    dense, lstm, output = 11 * 64 + 64, 4 * 64 * (250 + 64 + 2), 128 * 2 + 2
    assert sum(p.numel() for p in LateFusion().parameters()) == dense + lstm + output


@pytest.mark.parametrize("sampling", ["uniform", "paper"])
@pytest.mark.parametrize("fusion", ["early", "late"])
def test_the_papers_networks_learn_and_never_use_their_memory(fusion, sampling, line):
    model = FusionLSTM(fusion, sampling, epochs=12, learning_rate=0.01, device="cpu").fit(line)
    assert model.curve.loss.iloc[-1] < 0.93 * model.curve.loss.iloc[0]
    batch = next(model.batches(line, np.random.default_rng(0)))
    model.network.loss(model.network(batch), batch).backward()
    assert model.network.lstm.weight_hh_l0.grad.abs().max() == 0
    assert model.network.lstm.weight_ih_l0.grad.abs().max() > 0


def test_watched_clicks_steer_nothing(planted, line):
    task = protocols.at_the_cut(planted)
    later = Timeline(planted, line.clicks.iloc[len(task.train) :])
    plain, watched = (FusionLSTM(device="cpu").fit(task.train, watch=w) for w in (None, later))
    assert plain.curve.loss.tolist() == watched.curve.loss.tolist()
    assert watched.curve["later loss"].gt(0).all()


def test_the_losses_by_hand():
    logits, target = torch.tensor([[0.0, 2.0, 1.0]]), torch.tensor([1])

    def softplus(x):
        return math.log(1 + math.exp(x))

    expected = {
        "ce": math.log(1 + math.e**2 + math.e) - 2,
        "bce": (softplus(0) + softplus(-2) + softplus(1)) / 3,
        "pairwise": (softplus(-2) + softplus(-1)) / 2,
    }
    assert {n: f(logits, target).item() for n, f in LOSSES.items()} == pytest.approx(expected)


def test_history_is_the_newest_clicks_oldest_first(make_log):
    line = Timeline(make_log([(0, 3, 0), (0, 1, 1), (1, 2, 1.5), (0, 2, 2), (0, 0, 3)]))
    model = HistoryLSTM(history=2, epochs=1, device="cpu").fit(line)
    batch = model.choices(line.ask(np.array([0, 1, 7]), line.time[-1]), np.zeros((3, 1)))
    assert batch.history.tolist() == [[1, 2], [2, -1], [-1, -1]]


@pytest.mark.parametrize("loss", LOSSES)
def test_history_learns_the_planted_taste(loss, planted):
    task = protocols.last_click(planted, 150)
    own = np.arange(160) % 4 == task.requests.user[:, None] % 4
    trained, frozen = (
        HistoryLSTM(loss, dim=16, learning_rate=rate, device="cpu").fit(task.train)
        for rate in (0.01, 0)
    )
    lift = trained.lift(task.requests, np.arange(160))
    assert lift[own].mean() - lift[~own].mean() > 1
    untrained = frozen.lift(task.requests, np.arange(160))
    assert untrained[own].mean() - untrained[~own].mean() < 0.7
    trained.history = 40  # more padding, and little else: few readers have over ten clicks
    short = np.diff(task.requests.seen.indptr) <= 10
    np.testing.assert_allclose(
        trained.lift(task.requests, np.arange(160))[short], lift[short], atol=1e-4
    )


@pytest.mark.parametrize(
    "model", [FusionLSTM("middle"), FusionLSTM(sampling="all"), HistoryLSTM("hinge")]
)
def test_unknown_choices_are_refused(model, line):
    with pytest.raises(InputError, match="Choose from"):
        model.fit(line)


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["lstm-early", "lstm-late", "lstm-history"])
def test_cuda_agrees_with_the_cpu(name, planted):
    task = protocols.last_click(planted, 150)
    cpu, cuda = make_model(name, device="cpu"), make_model(name, device="cuda")
    hits = [protocols.evaluate(protocols.make_lists(m, task, 10), task)["hit"] for m in (cpu, cuda)]
    assert next(cuda.network.parameters()).is_cuda
    np.testing.assert_allclose(cuda.curve.loss, cpu.curve.loss, rtol=0.02)
    assert hits[1] == pytest.approx(hits[0], abs=0.05)
