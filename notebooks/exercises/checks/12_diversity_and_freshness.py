"""Checks for the exercises of lesson 12. docs/exercises.md says how they work."""

from collections.abc import Callable

import numpy as np

from helpers.course.exercises import number, returns, statements


def exercise_1(weighted_clicks: float, article_rate: float, page_cost: float) -> None:
    number(
        "weighted_clicks",
        weighted_clicks,
        sealed="7f6cac1210",
        mistakes={
            1.444: "One of the impressions is too young to be read.",
            1: "A click loses weight with age.",
            2: "A click loses weight with age, and one is too young to be read.",
            0.75: "Our article was not clicked at 10:00.",
            0.368: "The weight halves, so the base is 2.",
        },
        hint="Find the three weights first.",
    )
    number(
        "article_rate",
        article_rate,
        sealed="288ab5b279",
        mistakes={
            1.204: "The two ones of the prior are missing.",
            0: "The clicks expected by chance are weighted too.",
            1.304: "The logarithm is missing.",
            0.567: "One of the impressions is too young to be read.",
            0.357: "An impression in which ours was passed over still counts below the line.",
            0.115: "Use the natural logarithm.",
        },
        hint="Below the line, use the same three weights as above it.",
    )
    number(
        "page_cost",
        page_cost,
        sealed="7c4436ba2a",
        mistakes={
            2.303: "Sport has a term too, and it is negative.",
            -0.344: "Politics has a term too, although the page has none.",
            0.688: "p is the history, and q is the page.",
            0.851: "Use the natural logarithm.",
            1.612: "The 0.01 is multiplied by the category's share of the history.",
        },
        hint="There is one term for each category of the history.",
    )


def exercise_2(mmr_page: Callable) -> None:
    alike = np.array(
        [
            [1, 0.9, 0.1, 0.5, 0],
            [0.9, 1, 0.2, 0.1, 0],
            [0.1, 0.2, 1, 0.5, 0.7],
            [0.5, 0.1, 0.5, 1, 0.3],
            [0, 0, 0.7, 0.3, 1],
        ]
    )
    returns(
        mmr_page,
        "a strength of zero",
        {"relevance": np.array([0.5, 2, 1, -1, 0]), "cosines": alike, "strength": 0.0, "k": 3},
        expected=[1, 2, 0],
        mistakes=[
            ([1, 1, 1], "A candidate is picked again although it is on the page."),
            ([0, 1, 2], "Return the candidates in the order in which they were picked."),
            ([0, 4, 3], "The strength weighs the likeness, and one minus it the relevance."),
        ],
    )
    returns(
        mmr_page,
        "a page of two",
        {"relevance": np.array([2, 1.9, 1, 0.9, 0]), "cosines": alike, "strength": 0.7, "k": 2},
        expected=[0, 2],
        mistakes=[
            (
                [0, 1],
                "The likeness counts for too little. Is it there, and is the relevance "
                "weighted too?",
            ),
        ],
    )
    returns(
        mmr_page,
        "a page of four",
        {"relevance": np.array([1.8, 0, 0.6, 0.4, 0.8]), "cosines": alike, "strength": 0.7, "k": 4},
        expected=[0, 4, 3, 2],
        mistakes=[
            (
                [0, 4, 1, 3],
                "A candidate is compared only with the latest pick. Compare it with the whole "
                "page.",
            ),
            ([0, 4, 2, 1], "The cosines with the page are added up. Take the largest."),
            ([0, 4, 2, 3], "The cosines with the page are averaged. Take the largest."),
        ],
    )


def exercise_3(live_rate: Callable) -> None:
    returns(
        live_rate,
        "a request in the middle of the log",
        {
            "minutes": np.array([0, 60, 115, 150]),
            "clicks": np.array([1, 0, 1, 1]),
            "chance": np.array([0.1, 0.2, 0.1, 0.1]),
            "now": 120,
        },
        expected=0.1054,
        mistakes=[
            (
                0.4927,
                "Use the test of lesson 02: change the last click, which comes after `now`. "
                "Does the rate notice?",
            ),
            (0.4665, "Now only the future counts."),
            (0.5873, "The future is gone, but so is the delay of 10 minutes."),
        ],
    )
    returns(
        live_rate,
        "a sighting exactly 10 minutes old",
        {
            "minutes": np.array([20, 50]),
            "clicks": np.array([0, 1]),
            "chance": np.array([0.25, 0.1]),
            "now": 60,
        },
        expected=0.4166,
        mistakes=[
            (-0.1463, "A sighting that is exactly 10 minutes old may be read."),
        ],
    )


def exercise_4(half_life_findings: str) -> None:
    statements(
        "half_life_findings",
        half_life_findings,
        sealed="658e671009",
        a="Where does the quiet site's curve peak?",
        b="Compare the places of the two peaks.",
        c="Do the two sites differ in how fast it changes?",
        d="Follow the dashed curve to the right.",
        e="Compare the gap between the curves at the two ends.",
    )
