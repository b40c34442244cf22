"""Checks for the exercises of lesson 08. docs/exercises.md says how they work."""

from collections.abc import Callable

import torch

from helpers.course.exercises import number, returns, statements


def exercise_1(omega_11: float, mixed_click: float, second_state: float) -> None:
    number(
        "omega_11",
        omega_11,
        sealed="e301f527fd",
        mistakes={
            0.787: "Divide the inner products by the root of h first.",
            0.452: "Divide by the root of h, and not by h.",
            1: "An inner product of zero still gets a share from the softmax.",
            0.731: "The softmax runs over all three clicks.",
        },
        hint="Take three inner products, scale them, and apply the softmax.",
    )
    number(
        "mixed_click",
        mixed_click,
        sealed="6a7c321bf3",
        mistakes={
            1.728: "The other clicks' values are mixed in too.",
            1.333: "That is the plain mean of the values.",
            2.467: "Use the weights from the scaled inner products.",
        },
        hint="Weigh each of the three values by its share.",
    )
    number(
        "second_state",
        second_state,
        sealed="1c290dc015",
        mistakes={
            0.7: "That is the state after one click.",
            -0.44: "z is the share of the old state that survives.",
            0.64: "The proposals are missing.",
            0.82: "The proposal is negative.",
        },
        hint="Apply the equation twice. The second time it starts from the first result.",
    )


def exercise_2(reader_for_each: Callable) -> None:
    returns(
        reader_for_each,
        "a history without padding",
        {
            "clicks": torch.tensor([[1.0, 0], [1, 0], [0, 1]]),
            "real": torch.tensor([True, True, True]),
            "candidates": torch.tensor([[2.0, 0], [0, 3]]),
        },
        expected=[[0.9366, 0.0634], [0.0906, 0.9094]],
        mistakes=[
            (
                [[1.7616, 0.0474], [0.2384, 0.9526]],
                "The softmax runs over the candidates. Each candidate's shares of the clicks "
                "should sum to 1.",
            ),
            ([[4, 0], [0, 3]], "The softmax is missing."),
            (
                [[0.8916, 0.1084], [0.1934, 0.8066]],
                "This attention does not divide by the root of the size.",
            ),
            ([1.8732, 2.7283], "Those are scores. Return the reader's vectors."),
        ],
    )
    returns(
        reader_for_each,
        "a padded history",
        {
            "clicks": torch.tensor([[1.0, 0], [0, 2], [0, 0]]),
            "real": torch.tensor([True, True, False]),
            "candidates": torch.tensor([[1.0, 0], [0, -1], [1, 1]]),
        },
        expected=[[0.7311, 0.5379], [0.8808, 0.2384], [0.2689, 1.4621]],
        mistakes=[
            ([[0.5761, 0.4239], [0.4683, 0.1268], [0.2447, 1.3305]], "The padding gets a share."),
        ],
    )


def exercise_3(short_term: Callable) -> None:
    returns(
        short_term,
        "a full history and a short one",
        {
            "states": torch.tensor([[[1.0], [2], [3]], [[4], [5], [6]]]),
            "real": torch.tensor([[True, True, True], [True, True, False]]),
        },
        expected=[[3], [5]],
        mistakes=[
            (
                [[3], [6]],
                "The short history gets the state from after its padding. How many steps of "
                "the GRU are this reader's own?",
            ),
            (
                [[2], [4]],
                "That is the state before the last click. Mind the row of zeros in front.",
            ),
        ],
    )
    returns(
        short_term,
        "a reader without a click",
        {
            "states": torch.tensor([[[1.0, 2], [3, 4]], [[5, 6], [7, 8]]]),
            "real": torch.tensor([[False, False], [True, False]]),
        },
        expected=[[0, 0], [5, 6]],
        mistakes=[
            ([[3, 4], [5, 6]], "For an empty history the place is -1, which is the far end."),
        ],
    )


def exercise_4(order_findings: str) -> None:
    statements(
        "order_findings",
        order_findings,
        sealed="4bf7e71d96",
        a="Compare the two models for steady readers.",
        b="Would the untrained mean notice the order?",
        c="What does reversing do to it?",
        d="Look at the GRU for steady readers.",
        e="The models are the same in both halves of the table. What differs?",
    )
