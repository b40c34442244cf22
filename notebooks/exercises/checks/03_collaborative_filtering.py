"""Checks for the exercises of lesson 03. docs/exercises.md says how they work."""

from collections.abc import Callable

import numpy as np

from helpers.course.exercises import number, returns, statements


def exercise_1(cosine_ab: float, weight_a: float, score_b: float) -> None:
    number(
        "cosine_ab",
        cosine_ab,
        sealed="b6c22c8a28",
        mistakes={
            0.042: "The length of a column is the square root of its number of readers.",
            0.316: "You divided by the readers of either article. The cosine divides by the "
            "two lengths.",
            0.24: "The numbers of readers are multiplied, and not added.",
            1.2: "The numbers of readers are multiplied, and not added.",
        },
        hint="Divide the shared readers by the lengths of the two columns.",
    )
    number(
        "weight_a",
        weight_a,
        sealed="c02b3abd74",
        mistakes={
            0.0625: "The weight halves every two hours, and not every hour.",
            0.135: "The base is 2, and not e.",
            0.5: "Four hours are more than one half-life.",
            4: "An older click weighs less. Mind the sign.",
        },
        hint="How many half-lives have passed?",
    )
    number(
        "score_b",
        score_b,
        sealed="618f7d2d81",
        mistakes={
            0.7: "The clicks have different weights.",
            0.55: "It is the older click that weighs less.",
            0.125: "Article c votes too.",
            0.26: "The votes are added up, and not averaged.",
            0.175: "The last click has its full weight.",
        },
        hint="Work out the cosine of c and b, and add the two weighted votes.",
    )


def exercise_2(shrunk_cosines: Callable) -> None:
    returns(
        shrunk_cosines,
        "three readers and two articles",
        {"R": np.array([[1.0, 1], [1, 1], [1, 0]]), "shrink": 1.0},
        expected=[[0, 0.5798], [0.5798, 0]],
        mistakes=[
            (
                [[0, 0.6667, 0.4142], [0.6667, 0, 0.4142], [0.4142, 0.4142, 0]],
                "That is the user-user matrix. Articles are the columns of R.",
            ),
            ([[0.75, 0.5798], [0.5798, 0.6667]], "Each article still votes for itself."),
            ([[0, 0.2857], [0.2857, 0]], "The square root is missing."),
            ([[0, 0.8165], [0.8165, 0]], "`shrink` has no effect."),
            ([[0, 0.7559], [0.7559, 0]], "`shrink` belongs outside the square root."),
            (
                [[-0.25, 0.5798], [0.5798, -0.3333]],
                "After shrinking, the diagonal is no longer 1, so subtracting 1 does not clear it.",
            ),
        ],
    )
    returns(
        shrunk_cosines,
        "an article that nobody has clicked",
        {"R": np.array([[1.0, 1, 0], [0, 1, 0]]), "shrink": 3.0},
        expected=[[0, 0.2265, 0], [0.2265, 0, 0], [0, 0, 0]],
    )


def exercise_3(keep_nearest: Callable) -> None:
    returns(
        keep_nearest,
        "one neighbour each",
        {"S": np.array([[1, 0.8, 0.3], [0.8, 1, 0.5], [0.3, 0.5, 1]]), "m": 1},
        expected=[[0, 0.8, 0], [0.8, 0, 0], [0, 0.5, 0]],
        mistakes=[
            (
                [[0, 0, 0], [0, 0, 0], [0, 0, 0]],
                "Each row has one neighbour too few. Which article is the most similar to any "
                "article?",
            ),
            ([[0, 0, 0.3], [0, 0, 0.5], [0.3, 0, 0]], "Those are the least similar articles."),
            ([[1, 0, 0], [0, 1, 0], [0, 0, 1]], "Now each article is its own neighbour."),
            ([[0, 0.8, 0.3], [0.8, 0, 0.5], [0.3, 0.5, 0]], "Now there is one neighbour too many."),
        ],
    )
    returns(
        keep_nearest,
        "two neighbours each",
        {
            "S": np.array(
                [[1, 0.8, 0.3, 0.1], [0.8, 1, 0.5, 0.6], [0.3, 0.5, 1, 0.2], [0.1, 0.6, 0.2, 1]]
            ),
            "m": 2,
        },
        expected=[[0, 0.8, 0.3, 0], [0.8, 0, 0, 0.6], [0.3, 0.5, 0, 0], [0, 0.6, 0.2, 0]],
    )


def exercise_4(als_findings: str) -> None:
    statements(
        "als_findings",
        als_findings,
        sealed="4270a1b327",
        a="Read down the first column.",
        b="Find the best row of each of the first two columns.",
        c="How many tastes did we make, and where is the hit rate highest?",
        d="Read the last column. What does the turn for Q do with an empty column of R?",
        e="Compare the hit rate in the first row with all the others.",
    )
