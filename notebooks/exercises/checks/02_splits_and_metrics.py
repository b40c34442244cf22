"""Checks for the exercises of lesson 02. docs/exercises.md says how they work."""

from collections.abc import Callable

import numpy as np

from helpers.course.exercises import number, returns, statements


def exercise_1(list_precision: float, list_recall: float, list_rr: float, list_ndcg: float) -> None:
    number(
        "list_precision",
        list_precision,
        sealed="7c246ebaa9",
        mistakes={
            0.667: "You divided by the number of answers. Precision asks how much of the list "
            "was right.",
            0.6: "One of the answers is not on the list.",
        },
        hint="Count the hits, and divide by the length of the list.",
    )
    number(
        "list_recall",
        list_recall,
        sealed="8541b68511",
        mistakes={
            0.4: "You divided by the length of the list. Recall asks how many of the answers "
            "were found.",
            1: "One of the answers is not on the list.",
        },
        hint="Count the hits, and divide by the number of answers.",
    )
    number(
        "list_rr",
        list_rr,
        sealed="a98bc84db7",
        mistakes={
            0.5: "Places count from 1.",
            0.583: "Only the first hit counts.",
            0.292: "Only the first hit counts.",
            0.25: "Take the hit that comes first in the list, whichever answer it is.",
            3: "That is the rank. Take its reciprocal.",
        },
        hint="Find the place of the first hit.",
    )
    number(
        "list_ndcg",
        list_ndcg,
        sealed="cef917e758",
        mistakes={
            0.931: "That is the upper sum alone. Divide by the score of a perfect list.",
            0.571: "A perfect list holds all the answers, also the one that this list missed.",
            0.316: "A perfect list has only as many hits as there are answers.",
        },
        hint="Write down the two places of the hits, and the places of a perfect list's.",
    )


def exercise_2(recent_list: Callable) -> None:
    returns(
        recent_list,
        "six clicks within the hour",
        {
            "articles": np.array([7, 4, 7, 9, 7, 9]),
            "minutes": np.array([50, 55, 60, 70, 80, 90]),
            "now": 100,
            "seen": [],
            "k": 2,
        },
        expected=[7, 9],
        mistakes=[
            ([4, 9], "The least clicked articles come first."),
            ([1, 2], "Those are places in your table of counts, and not article ids."),
        ],
    )
    returns(
        recent_list,
        "a log that goes on after the request",
        {
            "articles": np.array([1, 1, 1, 2, 3, 3, 3]),
            "minutes": np.array([0, 5, 10, 90, 110, 115, 120]),
            "now": 100,
            "seen": [],
            "k": 1,
        },
        expected=[2],
        mistakes=[
            ([3], "Clicks from after the request are counted. That is a leak."),
            ([1], "Clicks from more than an hour ago are counted. That is `popular`."),
        ],
    )
    returns(
        recent_list,
        "clicks on the edges of the hour",
        {
            "articles": np.array([5, 5, 6, 8, 8, 8]),
            "minutes": np.array([40, 40, 70, 100, 100, 100]),
            "now": 100,
            "seen": [],
            "k": 3,
        },
        expected=[5, 6],
        mistakes=[
            ([8, 5, 6], "A click at the very moment of the request may be the answer itself."),
            ([6], "The first moment of the hour belongs to it."),
        ],
    )
    returns(
        recent_list,
        "a reader who has seen the leader",
        {
            "articles": np.array([7, 4, 7, 9, 7, 9]),
            "minutes": np.array([50, 55, 60, 70, 80, 90]),
            "now": 100,
            "seen": [7],
            "k": 2,
        },
        expected=[9, 4],
        mistakes=[
            ([7, 9], "The list has an article that the reader has seen."),
            ([9], "Take out what the reader has seen before you cut the list to its length."),
        ],
    )


def exercise_3(gain_interval: Callable) -> None:
    returns(
        gain_interval,
        "a gain of 0.1 for every reader",
        {
            "a": np.array([0.1, 0.9, 0.3, 0.7, 0.2, 1.0]),
            "b": np.array([0.0, 0.8, 0.2, 0.6, 0.1, 0.9]),
        },
        expected=[0.1, 0.1],
        mistakes=[
            (
                [-0.2833, 0.5],
                "Every reader gains the same, so no draw of readers should change the mean "
                "gain. Are both models scored on the same draw?",
            ),
            ([-0.1, -0.1], "The sign is turned round: the gain is that of a over b."),
        ],
        tolerance=0.02,
    )
    returns(
        gain_interval,
        "gains that differ between readers",
        {
            "a": np.array([0.1, 0.9, 0.3, 0.7, 0.2, 1.0, 0.5, 0.6]),
            "b": np.array([0.3, 0.5, 0.2, 0.4, 0.2, 0.8, 0.6, 0.1]),
        },
        expected=[0, 0.3],
        mistakes=[
            ([0.15, 0.15], "Every draw gives the same mean. The bootstrap draws with replacement."),
            ([-0.2, 0.5], "That is the range of single readers' gains, and not of their mean."),
        ],
        tolerance=0.02,
    )


def exercise_4(search_findings: str) -> None:
    statements(
        "search_findings",
        search_findings,
        sealed="c5ddd90524",
        a="Read down the right column.",
        b="Compare the two columns in the first three rows.",
        c="Was anything trained here?",
        d="Compare the rows for 100 settings.",
        e="Which column does that, and what is the true hit rate?",
    )
