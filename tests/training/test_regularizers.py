"""What makes each method itself, checked on a model that records what it is given."""

import copy
from types import SimpleNamespace

import pytest
import torch
from scipy.special import rel_entr
from torch import nn
from torch.nn import functional as F

from helpers.data.files import InputError
from helpers.neural.models import MODELS
from helpers.training import adversary
from helpers.training.adversary import Cut
from helpers.training.ascent import Ball, Cube, SmoothCube, ascend
from helpers.training.at4d import AT4D
from helpers.training.model import Model
from helpers.training.recipe import REGULARIZERS, Recipe
from helpers.training.suite import PLANTED, planted
from helpers.training.trained import train

RADIUS = 0.2
ADVERSARIAL = [name for name in REGULARIZERS if name not in ("none", "rdrop", "distance")]


class Toy(Model):
    """A student's own module: a layer below the cut, and two above it."""

    def __init__(self):
        super().__init__()
        self.below, self.above = nn.Linear(3, 6, bias=False), nn.Linear(6, 6)
        self.seen = []

    def embed(self, batch, site):
        return self.below(batch.x)

    def score(self, embedded, batch, site):
        self.seen.append(embedded.detach())
        return self.above(embedded).tanh().sum(-1)


@pytest.fixture
def toy(monkeypatch):
    """(model, batch, masks). Dropout masks are recorded, so that a test can apply them again."""
    torch.manual_seed(0)
    batch = SimpleNamespace(x=torch.randn(32, 5, 3).double(), target=torch.zeros(32, dtype=int))
    batch.x[:, -1] = 0  # padding
    masks, real = [], adversary.dropout

    def recorded(x, rate):
        masks.append(real(torch.ones_like(x), rate))
        return x * masks[-1]

    monkeypatch.setattr(adversary, "dropout", recorded)
    return Toy().double(), batch, masks


def run(name, model, batch, **options):
    """One step without an update: (reported losses, gradients, inputs of each pass)."""
    method = REGULARIZERS[name](**({"radius": RADIUS} if name in ADVERSARIAL else {}) | options)
    method.begin(model)
    model.zero_grad()
    model.seen.clear()
    losses = method.step(model, batch, lambda: None)
    return losses, [w.grad.clone() for w in model.parameters()], list(model.seen)


def logits(model, batch, delta=0, mask=1):
    return model.above((model.below(batch.x) + delta) * mask).tanh().sum(-1)


def entropy(z):
    return -z.log_softmax(1)[:, 0].mean()


def both_ways(a, b):
    a, b = a.log_softmax(1), b.log_softmax(1)
    return (
        sum(F.kl_div(x, y, log_target=True, reduction="batchmean") for x, y in [(a, b), (b, a)]) / 2
    )


def assert_learns_from(loss, model, gradients):
    torch.testing.assert_close(gradients, list(torch.autograd.grad(loss, list(model.parameters()))))


def uphill(objective, delta):
    delta = delta.clone().requires_grad_()
    return torch.autograd.grad(objective(delta), delta)[0]


def l2_step(delta, gradient, clean):
    limit = RADIUS * clean.norm(dim=-1, keepdim=True)
    moved = delta + limit * F.normalize(gradient, dim=-1)
    return torch.where(
        moved.norm(dim=-1, keepdim=True) > limit, limit * F.normalize(moved, dim=-1), moved
    )


def test_rdrop(toy):
    model, batch, masks = toy
    _, gradients, _ = run("rdrop", model, batch, kl_weight=3.0)
    a, b = (logits(model, batch, mask=mask) for mask in masks)
    assert not torch.equal(*masks)
    assert_learns_from((entropy(a) + entropy(b)) / 2 + 3 * both_ways(a, b), model, gradients)


@pytest.mark.parametrize("name", ["fgm", "fgsm", "rat"])
def test_one_step_methods(toy, name):
    model, batch, masks = toy
    _, gradients, (clean, *_) = run(name, model, batch)
    gradient = uphill(lambda d: entropy(logits(model, batch, d)), 0 * clean)
    delta = l2_step(0, gradient, clean)
    if name == "fgsm":
        delta = RADIUS * clean.square().mean(-1, keepdim=True).sqrt() * gradient.sign()
    passes = [logits(model, batch, delta, mask) for mask in masks[1:]]
    total = entropy(logits(model, batch)) + sum(map(entropy, passes)) / len(passes)
    assert_learns_from(total + (both_ways(*passes) if name == "rat" else 0), model, gradients)


@pytest.mark.parametrize("name", ["pgd", "freelb"])
def test_pgd_learns_from_the_last_point_and_freelb_from_all(toy, name):
    model, batch, _ = toy
    _, gradients, seen = run(name, model, batch, steps=3)
    clean = model.below(batch.x).detach()
    path = [seen[name == "pgd"] - clean]
    assert path[0].any()  # a random start
    for _ in range(3):
        path.append(
            l2_step(path[-1], uphill(lambda d: entropy(logits(model, batch, d)), path[-1]), clean)
        )
    losses = [entropy(logits(model, batch, delta)) for delta in path]
    total = entropy(logits(model, batch)) + losses[3] if name == "pgd" else sum(losses[:3]) / 3
    assert_learns_from(total, model, gradients)


def test_freeat_updates_at_every_replay_and_carries_its_perturbation(toy):
    model, batch, _ = toy
    twin = copy.deepcopy(model)
    ours, theirs = (torch.optim.SGD(m.parameters(), 0.1) for m in (model, twin))
    method = REGULARIZERS["freeat"](radius=RADIUS, steps=3, stride=0.6)
    method.step(model, batch, lambda: (ours.step(), ours.zero_grad()))
    side = RADIUS * twin.below(batch.x).detach().square().mean(-1, keepdim=True).sqrt()
    delta = torch.zeros(32, 5, 6).double()
    for _ in range(3):
        theirs.zero_grad()
        entropy(logits(twin, batch, delta.requires_grad_())).backward()
        theirs.step()
        delta = (delta + 0.6 * side * delta.grad.sign()).clamp(-side, side).detach()
    torch.testing.assert_close(model.state_dict(), twin.state_dict())


def test_smart_climbs_the_kl_and_follows_its_own_average(toy):
    model, batch, _ = toy
    method = REGULARIZERS["smart"](radius=RADIUS, momentum=0.9, kl_weight=2.0, teacher_weight=3.0)
    method.begin(model)
    old = copy.deepcopy(model)
    model.above.weight.data += 0.3
    method.step(model, batch, lambda: None)
    clean, start, end = model.seen
    p = logits(model, batch)
    gradient = uphill(lambda d: both_ways(logits(model, batch, d), p.detach()), start - clean)
    side = RADIUS * clean.square().mean(-1, keepdim=True).sqrt()
    delta = (start - clean + side * F.normalize(gradient, torch.inf, -1)).clamp(-side, side)
    torch.testing.assert_close(end - clean, delta)
    total = entropy(p) + 2 * both_ways(logits(model, batch, delta), p)
    total = total + 3 * both_ways(p, logits(old, batch).detach())
    assert_learns_from(total, model, [w.grad for w in model.parameters()])
    torch.testing.assert_close(method.teacher.above.weight, old.above.weight + 0.03)


def test_each_at4d_term_against_scipy(toy):
    model, batch, masks = toy
    delta, clean = 0.1 * torch.randn(32, 5, 6), logits(model, batch).detach()
    terms = AT4D().terms(Cut(model, batch, "news"), delta, clean)
    p1, p2 = (logits(model, batch, delta, mask).softmax(1).detach().numpy() for mask in masks)
    p = clean.softmax(1).numpy()

    def kl(a, b):
        return (rel_entr(a, b) + rel_entr(b, a)).sum(1).mean() / 2

    assert terms["kl"].item() == pytest.approx(kl(p1, p2))
    assert terms["cls"].item() == pytest.approx(
        -torch.tensor(p1 * p2)[:, 0].log().mean().item() / 2
    )
    assert terms["impd"].item() == pytest.approx((kl(p1, p) + kl(p2, p)) / 2)


@pytest.mark.parametrize("without", ["", "kl", "cls", "impd"])
def test_at4d_climbs_the_cls_loss_and_averages_eq_23(toy, without, monkeypatch):
    model, batch, masks = toy
    clean = model.below(batch.x).detach()
    delta = Ball(RADIUS * clean.norm(dim=-1, keepdim=True)).random(clean)
    monkeypatch.setattr(Ball, "random", lambda self, like, start=delta: start)
    _, gradients, seen = run("at4d", model, batch, steps=3, without=without)
    assert len(seen) == 7
    weights = {"kl": 0.1, "cls": 0.5, "impd": 0.4} | {without: 0}
    p = logits(model, batch)
    total = entropy(p)
    for pair in zip(masks[1::2], masks[2::2]):

        def cls(d, pair=pair):
            return sum(entropy(logits(model, batch, d, mask)) for mask in pair) / 2

        a, b = (logits(model, batch, delta, mask) for mask in pair)
        impd = (both_ways(a, p.detach()) + both_ways(b, p.detach())) / 2
        parts = {"kl": both_ways(a, b), "cls": cls(delta), "impd": impd}
        total = total + sum(weights[name] * part for name, part in parts.items()) / 3
        delta = l2_step(delta, uphill(cls, delta), clean)
    assert_learns_from(total, model, gradients)


@pytest.mark.parametrize("name", [name for name in ADVERSARIAL if name != "smart"])
def test_the_perturbation_is_bounded_harmful_and_spares_padding(toy, name):
    model, batch, _ = toy
    _, _, seen = run(name, model, batch, **({"mask_rate": 0.0} if name in ("rat", "at4d") else {}))
    clean = model.below(batch.x).detach()
    delta = seen[-1] - clean
    assert (delta.norm(dim=-1) <= RADIUS * clean.norm(dim=-1) + 1e-9).all()
    assert not delta[:, -1].any()
    assert entropy(logits(model, batch, delta)) > entropy(logits(model, batch)) + 0.05


@pytest.mark.parametrize("shape", [Ball, Cube, SmoothCube])
def test_a_zero_gradient_moves_nothing(shape):
    delta = ascend(torch.zeros_like, torch.zeros(2, 3), shape(torch.ones(2, 1)), 2)
    assert torch.equal(delta, torch.zeros(2, 3))


@pytest.mark.parametrize("name", MODELS)
def test_every_method_fits_every_model_and_leaves_nothing_in_it(make, name):
    model, batch = make(model=name)
    batch, before = model.train().prepare(batch), copy.deepcopy(model.state_dict())
    for kind in list(REGULARIZERS.values())[1:]:
        for site in model.sites:
            model.zero_grad()
            method = kind(site=site)
            method.begin(model)
            losses = method.step(model, batch, lambda: None)
            assert all(loss.isfinite() for loss in losses.values())
            if kind is AT4D:  # the model has no dropout here, so the regularizer's masks differ
                assert losses["kl"] > 0
            gradients = [w.grad for w in model.parameters() if w.grad is not None]
            assert all(g.isfinite().all() for g in gradients)
            assert next(m for m in model.modules() if isinstance(m, nn.Embedding)).weight.grad.any()
            torch.testing.assert_close(model.state_dict(), before, rtol=0, atol=0)


@pytest.mark.parametrize("name", REGULARIZERS)
def test_every_method_learns_the_planted_signal(name):
    trained = train(planted(320), Recipe.of(model="tanr", regularizer=name, **PLANTED))
    assert trained.evaluate(planted(100, seed=1)).auc.mean() > 0.9


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"regularizer": "at4d", "alpha": 0.3}, "must sum to 1"),
        ({"regularizer": "at4d", "without": "st"}, "without must be"),
        ({"regularizer": "pgd", "steps": 0}, "steps must be at least 1"),
        ({"regularizer": "fgm", "radius": "nan"}, "radius must be"),
        ({"regularizer": "fgm", "raduis": 1}, "Did you mean 'radius'"),
        ({"regularizer": "fgm", "model": "unbert", "site": "news"}, "no site 'news'. Use words"),
        ({"model": "nmal"}, "Did you mean 'naml'"),
        ({"heads": 5}, "multiple of heads"),
        ({"epochs": "two"}, "whole number"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        train(planted(10), Recipe.of(**PLANTED | settings))
