import copy
from dataclasses import fields, is_dataclass, replace

import pytest
import torch

from helpers.data.files import InputError
from helpers.neural.models import MODELS
from helpers.training import adversary
from helpers.training.ascent import Ball
from helpers.training.devices import mixed_precision, pick_device
from helpers.training.recipe import REGULARIZERS
from helpers.training.suite import check_model


def moved(value, device):
    if is_dataclass(value):
        return replace(
            value, **{f.name: moved(getattr(value, f.name), device) for f in fields(value)}
        )
    return value.to(device) if isinstance(value, torch.Tensor) else value


def one_step(model, batch, name, site):
    method = REGULARIZERS[name](**({} if name == "none" else {"site": site}))
    method.begin(model)
    losses = method.step(model, batch, lambda: None)
    if (extra := model.extra_loss(batch)) is not None:
        extra.backward()
    return losses


@pytest.mark.parametrize(
    ("model", "regularizer"),
    [*((name, "at4d") for name in MODELS), *(("naml", name) for name in REGULARIZERS)],
)
def test_a_step_stays_on_its_device_and_never_reads_a_value(make, model, regularizer):
    """Tensors on the meta device have no values, so anything that would make a GPU wait fails."""
    model, batch = make(model=model, history=2, dropout=0.2, id_dropout=0.5)
    batch = moved(model.prepare(batch), "meta")
    model.to("meta").train()
    assert one_step(model, batch, regularizer, model.sites[0])["loss"].is_meta


@pytest.mark.parametrize("name", MODELS)
def test_bfloat16_points_the_same_way_as_float32(make, monkeypatch, name):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: True)
    start, batch = make(model=name)
    batch, gradients = start.train().prepare(batch), []
    for on in (False, True):
        torch.manual_seed(0)
        model = copy.deepcopy(start)
        with mixed_precision(torch.device("cpu"), on):
            one_step(model, batch, "at4d", model.sites[0])
        gradients.append(
            torch.cat([w.grad.flatten() for w in model.parameters() if w.grad is not None])
        )
    assert torch.cosine_similarity(*gradients, dim=0) > 0.97 and not torch.equal(*gradients)


@pytest.mark.gpu
@pytest.mark.parametrize("regularizer", REGULARIZERS)
@pytest.mark.parametrize("name", MODELS)
def test_cuda_gives_the_gradients_of_the_cpu(make, monkeypatch, name, regularizer):
    monkeypatch.setattr(adversary, "dropout", lambda x, rate: x)  # devices draw different numbers
    monkeypatch.setattr(
        Ball, "random", lambda self, like: self.project(like.detach().flip(-1) / 50)
    )
    start, batch = make(model=name)
    batch = start.double().train().prepare(batch)
    for site in start.sites:
        results = []
        for device in ("cpu", "cuda"):
            model = copy.deepcopy(start).to(device)
            losses = one_step(model, moved(batch, device), regularizer, site)
            results.append((losses, [w.grad for w in model.parameters()]))
        torch.testing.assert_close(*results, check_device=False, rtol=1e-4, atol=1e-6)


@pytest.mark.gpu
@pytest.mark.parametrize("name", MODELS)
def test_every_model_passes_the_suite_on_cuda(name):
    assert len(check_model(name, device="cuda")) == 6


@pytest.mark.parametrize("name", ["gpu", "cuda:x", "cuda:99"])
def test_a_wrong_device_is_named(name):
    with pytest.raises(InputError, match=name):
        pick_device(name)
