"""Checks for the exercises of lesson 05. docs/exercises.md says how they work."""

from collections.abc import Callable

import numpy as np

from helpers.course.exercises import number, returns, statements


def exercise_1(crowd_share: float, boosted_once: float, next_target: float) -> None:
    number(
        "crowd_share",
        crowd_share,
        sealed="2ea675618d",
        mistakes={
            0.2: "The click at the moment of the request is not known yet.",
            0.1: "The window includes its first moment.",
            0.3: "The 10 below the line is missing.",
            0.25: "Two of the five clicks lie outside the window.",
        },
        hint="A square bracket includes its end, and a round one does not.",
    )
    number(
        "boosted_once",
        boosted_once,
        sealed="911ab54c4b",
        mistakes={
            10: "The stump is scaled down by the rate.",
            8.5: "The stump is fitted to the errors, and not to the targets.",
            7.5: "A stump predicts the mean for all the rows on one side.",
            2.5: "Boosting starts from the mean of the targets, and not from zero.",
            1: "That is the step. Add it to the start.",
        },
        hint="Start from the mean, and find the mean error of the last two rows.",
    )
    number(
        "next_target",
        next_target,
        sealed="6a27f6b904",
        mistakes={
            6: "That was the first stump's target. The prediction has moved since.",
            12: "Each stump is fitted to what is still wrong.",
            -5: "The error is the target minus the prediction.",
            3: "That is the mean for two rows. We ask for the last row's own.",
        },
        hint="What error is left in that row?",
    )


def exercise_2(recall_lost: Callable) -> None:
    returns(
        recall_lost,
        "five requests and three sources",
        {"found": np.array([[1, 1, 0], [1, 0, 0], [1, 1, 0], [0, 0, 1], [0, 0, 0]], bool)},
        expected=[0.2, 0, 0.2],
        mistakes=[
            (
                [0.6, 0.4, 0.2],
                "That is each source's recall alone. Another source may find the same articles.",
            ),
            ([1, 0, 1], "Those are numbers of requests. Recall is a share."),
            (
                [0.6, 0, 0.2],
                "That is what each source adds to those before it. The later ones cover for "
                "it too.",
            ),
            ([0.6, 0.8, 0.6], "That is the recall that remains. Return the fall."),
            ([0.25, 0, 0.25], "Requests for which no source found the article count too."),
        ],
    )
    returns(
        recall_lost,
        "two sources that nearly always agree",
        {"found": np.array([[1, 1], [1, 1], [0, 1], [1, 1]], bool)},
        expected=[0, 0.25],
    )


def exercise_3(clicks_before: Callable) -> None:
    returns(
        clicks_before,
        "requests at the times of clicks",
        {"times": np.array([10, 25, 25, 70]), "moments": np.array([10, 25, 70]), "window": 30},
        expected=[0, 1, 0],
        mistakes=[
            (
                [1, 3, 1],
                "The article's very first click already finds a count above zero. Which click "
                "is that?",
            ),
            ([0, 2, 0], "Taking one off is right only when exactly one click falls on the moment."),
            ([0, 1, 3], "Clicks from before the window are counted."),
        ],
    )
    returns(
        clicks_before,
        "requests between the clicks",
        {"times": np.array([10, 25, 40, 70]), "moments": np.array([5, 30, 55]), "window": 30},
        expected=[0, 2, 2],
        mistakes=[
            ([0, 2, 1], "The window includes its first moment."),
        ],
    )


def exercise_4(rehearsal_findings: str) -> None:
    statements(
        "rehearsal_findings",
        rehearsal_findings,
        sealed="4b32995d5d",
        a="Compare the order of the rows in the last two columns.",
        b="Look at the first column.",
        c="Compare the last column with the printed line.",
        d="Does either ranker beat the crowd's share alone? With what?",
        e="Follow `test` through the code. Is it used before the scores are taken?",
    )
