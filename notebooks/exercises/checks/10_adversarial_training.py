"""Checks for the exercises of lesson 10. docs/exercises.md says how they work."""

from collections.abc import Callable

import numpy as np
import torch

from helpers.course.exercises import number, returns, statements


def exercise_1(fgm_entry: float, fgsm_entry: float, fgm_rise: float, fgsm_rise: float) -> None:
    number(
        "fgm_entry",
        fgm_entry,
        sealed="8a8a5a7fea",
        mistakes={
            -0.1: "Epsilon is the radius times the vector's own length.",
            0.8: "The nudge goes up the slope, along the gradient.",
            -4: "Divide the gradient by its length.",
            -0.444: "A length is the root of the sum of squares.",
            -0.16: "A length is the root of the sum of squares.",
        },
        hint="Find epsilon and the length of g first.",
    )
    number(
        "fgsm_entry",
        fgsm_entry,
        sealed="147b197054",
        mistakes={
            -2: "Divide by the root of d, or the nudge is longer than epsilon.",
            -0.5: "Divide by the root of d, and not by d.",
            -0.125: "Epsilon is the radius times the vector's own length.",
            1: "That entry of the gradient is negative.",
        },
        hint="Only the sign of that entry of g matters.",
    )
    number(
        "fgm_rise",
        fgm_rise,
        sealed="3b13b5ac10",
        mistakes={
            2: "That is the length of the nudge. The rise is its inner product with g.",
            1.25: "Epsilon is the radius times the vector's own length.",
        },
        hint="The rise is the inner product of g and the nudge.",
    )
    number(
        "fgsm_rise",
        fgsm_rise,
        sealed="d5e29466ca",
        mistakes={
            5: "A negative entry of g meets a negative entry of the nudge.",
            18: "Divide by the root of d, or the nudge is longer than epsilon.",
            10: "The two nudges have the same length, but not the same direction.",
        },
        hint="The rise is the inner product of g and the nudge.",
    )


def exercise_2(pgd_step: Callable) -> None:
    returns(
        pgd_step,
        "a step that stays inside the ball",
        {
            "delta": torch.tensor([[0.1, 0.2]]),
            "g": torch.tensor([[3.0, -4]]),
            "eta": 0.5,
            "epsilon": 2.0,
        },
        expected=[[0.4, -0.2]],
        mistakes=[
            ([[-0.2, 0.6]], "That step goes down the slope. The attacker climbs."),
            (
                [[1.3287, -1.4948]],
                "The step should have the length eta, however steep the slope is.",
            ),
            (
                [[1.7889, -0.8944]],
                "A nudge inside the ball is pushed out to its surface. It should stay where it is.",
            ),
        ],
    )
    returns(
        pgd_step,
        "a step that leaves the ball",
        {
            "delta": torch.tensor([[1.2, 0.9]]),
            "g": torch.tensor([[0.0, 5]]),
            "eta": 1.5,
            "epsilon": 2.0,
        },
        expected=[[0.8944, 1.7889]],
        mistakes=[
            ([[1.2, 2.4]], "The nudge has left the ball. Project it back."),
            ([[1.2, 2]], "Cutting each entry keeps the nudge in a cube, and not in the ball."),
        ],
    )
    returns(
        pgd_step,
        "two vectors",
        {
            "delta": torch.tensor([[0.9, 0], [0, 0.1]]),
            "g": torch.tensor([[8.0, 6], [0.3, 0.4]]),
            "eta": 0.5,
            "epsilon": 1.0,
        },
        expected=[[0.9744, 0.2249], [0.3, 0.5]],
        mistakes=[
            (
                [[0.9744, 0.2247], [0.015, 0.12]],
                "The gradient's length is taken over all rows at once. Each row has its own.",
            ),
            ([[0.8928, 0.206], [0.206, 0.3434]], "All the rows share one ball. Each has its own."),
        ],
    )
    returns(
        pgd_step,
        "a gradient of zero",
        {
            "delta": torch.tensor([[0.0, 0], [0.2, 0]]),
            "g": torch.zeros(2, 2),
            "eta": 0.5,
            "epsilon": 1.0,
        },
        expected=[[0, 0], [0.2, 0]],
        mistakes=[
            ([[np.nan, np.nan], [np.nan, np.nan]], "Zero is divided by zero."),
        ],
    )


def exercise_3(disagreement: Callable) -> None:
    returns(
        disagreement,
        "one sample",
        {"first": torch.tensor([[3.0, 0, 0]]), "second": torch.tensor([[0.0, 0.5, 0]])},
        expected=1.0547,
        mistakes=[
            (
                -0.1496,
                "Exchange the two arguments, and the sign changes. Write out both divergences "
                "from the lesson's definition.",
            ),
            (0.9051, "That is the divergence in one direction only."),
            (2.1094, "D is the mean of the two directions, and not their sum."),
            (0.1496, "It is no longer negative, but the two directions still cancel."),
        ],
    )
    returns(
        disagreement,
        "two samples",
        {"first": torch.tensor([[0.0, 1], [2, 0]]), "second": torch.tensor([[4.0, 0], [2, 1]])},
        expected=0.9288,
        mistakes=[
            (1.8576, "Take the mean over the samples."),
        ],
    )


def exercise_4(modesty_findings: str) -> None:
    statements(
        "modesty_findings",
        modesty_findings,
        sealed="10eb31cb79",
        a="Compare the three rows of the bold model.",
        b="For each model, subtract the loss without a nudge from the aimed one.",
        c="Compare the two aimed rows in the second column.",
        d="Compare the two rows without a nudge, in both columns.",
        e="Which model has the flatter curve, and what has a reader gained by it?",
    )
