"""The packed models against padded textbook forms that share only their weights."""

import pytest
import torch
from torch.nn import functional as F


def additive(layer, x, mask):
    a = torch.tanh(x @ layer.project.weight.T + layer.project.bias) @ layer.query.weight[0]
    e = a.exp() * mask
    return (e[..., None] * x).sum(-2) / e.sum(-1, keepdim=True).clamp(min=1e-30)


def convolve(cnn, x):
    kernel = cnn.taps.weight.view(cnn.width, -1, x.shape[-1]).permute(1, 2, 0)
    padded = F.pad(x.transpose(1, 2), ((cnn.width - 1) // 2, cnn.width // 2))
    return F.conv1d(padded, kernel, cnn.bias).transpose(1, 2)


def self_attend(layer, inputs, mask):
    """`inputs` has what each head reads."""
    heads = []
    for x, weight in zip(inputs, layer.project.weight.chunk(layer.heads), strict=True):
        q, k, v = (x @ w.T for w in weight.chunk(3))
        e = (q @ k.transpose(1, 2) / q.shape[-1] ** 0.5).exp() * mask[:, None]
        heads.append(e / e.sum(-1, keepdim=True).clamp(min=1e-30) @ v)
    return torch.cat(heads, -1)


def text(encoder, words, ids):
    x, layer = words(ids), encoder.context
    if hasattr(layer, "taps"):
        return additive(encoder.attention, convolve(layer, x).relu(), ids > 0)
    return additive(encoder.attention, self_attend(layer, [x] * layer.heads, ids > 0), ids > 0)


def article(name, news, a):
    if name == "dkn":
        both = news.words(a["title"]), news.align(news.entities(a["entities"])).tanh()
        pairs = zip(news.on_words, news.on_entities)
        maps = torch.cat([convolve(w, both[0]) + convolve(e, both[1]) for w, e in pairs], -1)
        return (maps.relu() * (a["title"] > 0)[..., None]).max(1).values
    title = text(news.title, news.words, a["title"])
    if name in ("nrms", "tanr"):
        return title
    topics = [news.category(a["category"]), news.subcategory(a["subcategory"])]
    if name == "lstur":
        return torch.cat([title, *topics], 1)
    views = torch.stack([title, text(news.abstract, news.words, a["abstract"]), *topics], 1)
    has = [a["title"].any(1), a["abstract"].any(1), a["category"] > 0, a["subcategory"] > 0]
    return additive(news.attention, views, torch.stack(has, 1))


def gru_end(gru, clicks, mask, start):
    rows = zip(clicks, mask, start)
    return torch.stack([gru(x[m], h[None])[1][0] if m.any() else h for x, m, h in rows])


def textbook(name, model, batch):
    """Every slot is encoded by itself, padding and repeats included."""

    def encode(slots):
        vectors = article(name, model.news, batch.news.padded(slots.flatten().clamp(min=0)))
        return vectors.view(*slots.shape, -1) * (slots >= 0)[..., None]

    clicks, candidates, mask = encode(batch.history), encode(batch.candidates), batch.history >= 0
    if name == "dkn":
        weight = torch.cat([model.of_click.weight, model.of_candidate.weight], 1)
        pairs = torch.cat(torch.broadcast_tensors(clicks[:, None], candidates[:, :, None]), -1)
        e = model.query(F.linear(pairs, weight, model.of_click.bias).relu())[..., 0].exp()
        e = e * mask[:, None]
        reader = e / e.sum(-1, keepdim=True).clamp(min=1e-30) @ clicks
        return model.judge(torch.cat([reader, candidates], -1))[..., 0]
    r = model.reader
    if name == "lstur":
        user = gru_end(r.gru, clicks, mask, r.users(batch.user))
    elif name == "mins":
        channels = self_attend(r.detector, [clicks] * 4, mask).chunk(4, -1)
        ends = [gru_end(g, x, mask, 0 * clicks[:, 0]) for g, x in zip(r.grus, channels)]
        user = additive(r.attention, torch.stack(ends, 1), mask.any(1, keepdim=True).expand(-1, 4))
    elif name in ("nrms", "augmented"):
        other = encode(batch.extra) if name == "augmented" else clicks
        user = additive(r.attention, self_attend(r.context, [clicks] * 2 + [other] * 2, mask), mask)
    else:
        user = additive(r.attention, clicks, mask)
    user = user + model.newcomer * ~mask.any(1, keepdim=True)
    return torch.einsum("bd,bcd->bc", user, candidates)


@pytest.mark.parametrize("site", ["news", "words"])
@pytest.mark.parametrize("name", ["naml", "augmented", "nrms", "tanr", "lstur", "mins", "dkn"])
def test_outputs_and_gradients_equal_the_padded_form(make, name, site):
    model, batch = make(model=name, swap=0.3, deletion=0.3)
    model.double().train()
    with torch.no_grad():
        for key, weight in model.named_parameters():
            if key.endswith(("bias", "newcomer")):
                weight.normal_(std=0.1)
    batch.history[0] = -1
    batch.history[1, 2:] = -1
    batch = model.prepare(batch)
    fast = model.score(model.embed(batch, site), batch, site)
    slow = textbook(name, model, batch)
    torch.testing.assert_close(fast, slow)
    weights = list(model.parameters())
    gradients = [
        torch.autograd.grad(model.loss(logits, batch), weights, materialize_grads=True)
        for logits in (fast, slow)
    ]
    torch.testing.assert_close(*gradients)
    assert gradients[0][[w is model.news.words.weight for w in weights].index(True)].any()
