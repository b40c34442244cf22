"""Checks for the exercises of lesson 04. docs/exercises.md says how they work."""

from collections.abc import Callable

import numpy as np
import torch

from helpers.course.exercises import number, returns, statements


def exercise_1(new_memory: float, new_output: float, click_loss: float) -> None:
    number(
        "new_memory",
        new_memory,
        sealed="45fc41643f",
        mistakes={
            0.1: "Despite its name, the forget gate is the share that is kept.",
            0.43: "You swapped the gates i and f.",
            1.4: "g is negative.",
            -0.2: "The old memory is not zero here.",
        },
        hint="The gates are given after their sigmoid, so use them as they are.",
    )
    number(
        "new_output",
        new_output,
        sealed="8999e8014c",
        mistakes={
            0.9: "The memory goes through tanh first.",
            0.762: "The output gate is missing.",
            0.815: "The output is made from the new memory.",
            0.716: "The gate stands outside the tanh.",
        },
        hint="Squeeze the new memory, and then apply the gate.",
    )
    number(
        "click_loss",
        click_loss,
        sealed="f8c6486d77",
        mistakes={
            0.201: "That is the loss if the reader had not clicked.",
            0.182: "That is the probability of a click. The loss is minus its logarithm.",
            0.474: "The probability depends on the difference of both logits.",
            0.739: "Use the natural logarithm.",
            -1.701: "A loss is minus the logarithm, so it is positive.",
        },
        hint="Find the log-odds, then the probability of a click, then the loss.",
    )


def exercise_2(batch_pairwise_loss: Callable) -> None:
    returns(
        batch_pairwise_loss,
        "two samples with two negatives each",
        {"lifts": torch.tensor([[2.0, 1, -1], [0, 3, 0.5]])},
        expected=1.0961,
        mistakes=[
            (-1.0961, "The minus sign in front is missing."),
            (1.2211, "This loss would push the negatives above the click."),
            (
                2.1923,
                "Take the mean over the negatives and over the samples. One of them is a sum.",
            ),
            (0.9618, "The click is also being compared with itself."),
            (
                0.7285,
                "Each click is set against other samples' negatives. Print the shape of your "
                "column of clicks.",
            ),
        ],
    )
    returns(
        batch_pairwise_loss,
        "one sample with three negatives",
        {"lifts": torch.tensor([[0.5, 1, -2, 0]])},
        expected=0.509,
    )
    returns(
        batch_pairwise_loss,
        "a negative that is far ahead",
        {"lifts": torch.tensor([[0.0, 200]])},
        expected=200,
        mistakes=[
            (np.inf, "The sigmoid was rounded to zero before its logarithm was taken."),
        ],
    )


def exercise_3(scale_later: Callable) -> None:
    returns(
        scale_later,
        "two later rows",
        {"train": np.array([[0.0, 10], [2, 30]]), "later": np.array([[3.0, 10], [7, 50]])},
        expected=[[2, -1], [6, 3]],
        mistakes=[
            (
                [[-2, -2], [2, 2]],
                "Whatever the later rows are, each column comes out with a mean of zero. "
                "Whose scale did the network learn?",
            ),
            (
                [[0, -1.5], [4, 2.5]],
                "The later rows still have a say in the scale. That is also a leak.",
            ),
            ([[-7.5, -0.05], [-3.5, 3.95]], "Each feature needs its own mean."),
            ([[3, 1], [7, 5]], "The mean is no longer subtracted."),
        ],
    )
    returns(
        scale_later,
        "one later row, and a feature that never varied",
        {"train": np.array([[4.0, 1], [4, 5]]), "later": np.array([[5.0, 9]])},
        expected=[[1, 3]],
    )


def exercise_4(negatives_findings: str) -> None:
    statements(
        "negatives_findings",
        negatives_findings,
        sealed="2af503b569",
        a="Look at the correlation in that row.",
        b="Compare that row's first MRR with the printed line.",
        c="What happens when its scores are added to the log clicks?",
        d="Work out the gain in each row.",
        e="In which of the two is popularity inside the table, and in which is it added when "
        "the list is made?",
    )
