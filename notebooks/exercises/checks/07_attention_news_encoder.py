"""Checks for the exercises of lesson 07. docs/exercises.md says how they work."""

from collections.abc import Callable

import numpy as np
import torch

from helpers.course.exercises import expect, number, returns, statements


def exercise_1(c_first: float, c_second: float, title_r: float) -> None:
    number(
        "c_first",
        c_first,
        sealed="b61e8428f5",
        mistakes={
            5: "The bias is missing.",
            3.5: "W0 belongs to the word before, and W2 to the word after. Mind the signs too.",
            8.5: "Before the first word there is a zero, and not the last word.",
            0: "The window is centred on the first word, so it starts before the title.",
        },
        hint="The window holds a zero, the first word and the second.",
    )
    number(
        "c_second",
        c_second,
        sealed="1dfba3cba0",
        mistakes={
            -2.5: "The ReLU is missing.",
            2.5: "ReLU does not turn a negative number round.",
            -0.5: "Check which tap meets which word, and then apply the ReLU.",
            0.5: "The bias is added before the ReLU.",
        },
        hint="Add up the three products and the bias, and then apply the ReLU.",
    )
    number(
        "title_r",
        title_r,
        sealed="b7efd712d7",
        mistakes={
            4.4: "The padding has been given a share.",
            6: "That is the plain mean. The words have different shares.",
            4.667: "That is the plain mean of all three places.",
            4: "The shares of the real words must sum to 1.",
            20: "The shares must sum to 1.",
        },
        hint="Take the softmax over the real words only, and weigh their c by it.",
    )


def exercise_2(encode_once: Callable) -> None:
    asked = []

    def encode(articles: torch.Tensor) -> torch.Tensor:
        expect(articles.ndim == 1, "`encode` takes a one-dimensional tensor of article numbers.")
        expect((articles >= 0).all(), "The padding is sent to `encode`, as if it were an article.")
        asked.append(articles.tolist())
        return torch.stack([articles + 0.5, articles * 10.0], dim=1)

    returns(
        encode_once,
        "a batch without padding",
        {"slots": torch.tensor([[7, 3], [3, 5]]), "encode": encode},
        expected=[[[7.5, 70], [3.5, 30]], [[3.5, 30], [5.5, 50]]],
        mistakes=[
            (
                [[[3.5, 30], [3.5, 30]], [[5.5, 50], [7.5, 70]]],
                "The vectors are in the order of the articles, and not of the slots.",
            ),
        ],
    )
    returns(
        encode_once,
        "a batch with padding",
        {"slots": torch.tensor([[4, 0, -1], [4, -1, -1]]), "encode": encode},
        expected=[[[4.5, 40], [0.5, 0], [0, 0]], [[4.5, 40], [0, 0], [0, 0]]],
        mistakes=[
            (
                [[[4.5, 40], [0, 0], [0, 0]], [[4.5, 40], [0, 0], [0, 0]]],
                "Article 0 is a real article. Here padding is -1.",
            ),
            (
                [[[4.5, 40], [0.5, 0], [0.5, 0]], [[4.5, 40], [0.5, 0], [0.5, 0]]],
                "The padding has been given an article's vector.",
            ),
        ],
    )
    expect(len(asked) <= 2, "The vectors are right, but `encode` is called more than once a batch.")
    once = all(len(set(articles)) == len(articles) for articles in asked)
    expect(once, "The vectors are right, but an article is encoded more than once.")


def exercise_3(pool_words: Callable) -> None:
    returns(
        pool_words,
        "a short title beside a full one",
        {
            "c": torch.tensor([[[4.0], [8], [1]], [[1], [2], [6]]]),
            "a": torch.tensor([[1.0, 0, 2], [0, 1, -1]]),
            "real": torch.tensor([[True, True, False], [True, True, True]]),
        },
        expected=[[5.0758], [2.1154]],
        mistakes=[
            (
                [[4.2119], [2.1154]],
                "The padding still gets a share. What does the softmax make of a zero?",
            ),
            (
                [[1.6992], [2.1154]],
                "The padding's share is thrown away after the softmax, so the others no "
                "longer sum to 1.",
            ),
            ([[1], [np.nan]], "The mask is the wrong way round."),
        ],
    )
    returns(
        pool_words,
        "words with very low attention numbers",
        {
            "c": torch.tensor([[[2.0, 0], [0, 2], [5, 5]]]),
            "a": torch.tensor([[-20.0, -21, 0]]),
            "real": torch.tensor([[True, True, False]]),
        },
        expected=[[1.4621, 0.5379]],
        mistakes=[
            ([[4.9998, 4.9997]], "The padding's number must lie below any that a word could have."),
        ],
    )


def exercise_4(attention_findings: str) -> None:
    statements(
        "attention_findings",
        attention_findings,
        sealed="1807512d3c",
        a="Compare the weights in those rows with the number of words.",
        b="Compare the two rows for titles of one word.",
        c="Work out the gap in the first column at each length.",
        d="What does `shares` get to see of a word? Try `c.flip(1)` for the new titles.",
        e="What are the two arguments of the loss?",
    )
