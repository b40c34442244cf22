"""Checks for the exercises of lesson 11. docs/exercises.md says how they work."""

from collections.abc import Callable

import numpy as np
import torch

from helpers.course.exercises import expect, number, returns, statements


def exercise_1(category_ilad: float, loss_cls: float, loss_impd: float, loss_at4d: float) -> None:
    number(
        "category_ilad",
        category_ilad,
        sealed="23916db754",
        mistakes={
            0.3: "That is the share of pairs in the same category.",
            0.56: "An article makes no pair with itself.",
            0.35: "Count the pairs in the same way above and below the line.",
            0.6: "ILAD counts pairs of articles, and not categories.",
        },
        hint="How many pairs are there, and how many of them differ?",
    )
    number(
        "loss_cls",
        loss_cls,
        sealed="e188e28e0a",
        mistakes={
            2.303: "Take the mean of the two passes.",
            1.05: "Take the logarithms first, and then their mean.",
            0.5: "Use the natural logarithm.",
            -1.151: "A loss is minus the logarithm, so it is positive.",
        },
        hint="It is the mean cross-entropy of the two nudged passes.",
    )
    number(
        "loss_impd",
        loss_impd,
        sealed="4b2d0b451d",
        mistakes={
            1.04: "Take the mean of the two passes.",
            0.208: "This term compares each nudged pass with the clean one.",
            0.416: "The divergence between the two nudged passes belongs to another term.",
        },
        hint="Which two divergences involve the clean pass?",
    )
    number(
        "loss_at4d",
        loss_at4d,
        sealed="23ea26ff5d",
        mistakes={
            0.804: "The clean loss is missing.",
            2.102: "Three of the terms have weights.",
            1.604: "The clean loss is minus the logarithm of the click's probability.",
        },
        hint="You still need the clean loss, and the divergence between the two nudged passes.",
    )


def exercise_2(list_distance: Callable) -> None:
    returns(
        list_distance,
        "four articles in two categories",
        {"vectors": np.array([[1.0, 0], [1, 0], [0, 1], [0, 1]])},
        expected=0.6667,
        mistakes=[
            (0.5, "An article makes no pair with itself."),
            (1.3333, "Each pair is counted twice."),
            (0.3333, "That is the mean cosine. A distance is 1 minus it."),
        ],
    )
    returns(
        list_distance,
        "vectors of different lengths",
        {"vectors": np.array([[3.0, 4], [2, 0], [-1, 1]])},
        expected=0.9886,
        mistakes=[
            (-5.3333, "An inner product is a cosine only for vectors of length 1."),
            (0.7529, "A cosine can be negative, and the distance is then above 1."),
        ],
    )


def exercise_3(impd_loss: Callable) -> None:
    returns(
        impd_loss,
        "one sample",
        {
            "clean": torch.tensor([[2.0, 0]]),
            "nudged1": torch.tensor([[0.5, 0]]),
            "nudged2": torch.tensor([[0.0, 1]]),
        },
        expected=0.5558,
        mistakes=[
            (0.2651, "That is the term between the two nudged passes."),
        ],
    )
    logits = [torch.tensor([[x, 0.0]], requires_grad=True) for x in (2.0, 0.5, -1.0)]
    loss = impd_loss(*logits)
    expect(getattr(loss, "requires_grad", False), "No gradient is left at all, so nothing learns.")
    clean, *nudged = torch.autograd.grad(loss, logits, materialize_grads=True)
    expect(all(g.any() for g in nudged), "Both nudged passes must still get a gradient.")
    expect(not clean.any(), "The value is right, but the clean logits still get a gradient.")


def exercise_4(variety_findings: str) -> None:
    statements(
        "variety_findings",
        variety_findings,
        sealed="838f6a7214",
        a="Read down the middle column.",
        b="Read the last column. What do the six new entries add to one of A's scores?",
        c="Compare its first and last columns with the plain model's.",
        d="Cover the last column. How does A compare with the plain model?",
        e="Compare A with B in the last two columns.",
    )
