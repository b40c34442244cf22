"""Checks for the exercises of lesson 01. docs/exercises.md says how they work."""

from collections.abc import Callable

import pandas as pd

from helpers.course.exercises import number, returns, statements


def exercise_1(
    created_weekday: float, created_time_of_day: float, length_class: float, age_in_hours: float
) -> None:
    number(
        "created_weekday",
        created_weekday,
        sealed="ea5a5f96d6",
        mistakes={
            2: "That is the day in UTC. Which day is it for the readers?",
            3: "Monday is 0, and the readers' clock is behind UTC.",
        },
        hint="Move the clock first, and then count from Monday.",
    )
    number(
        "created_time_of_day",
        created_time_of_day,
        sealed="eb0ac1e25f",
        mistakes={
            0: "That is the part of the day in UTC, or with the clock moved forward. Move it back.",
            4: "The brackets round down.",
            3.667: "The brackets round down to a whole number.",
            22: "That is the hour. Which quarter of the day is it in?",
        },
        hint="Find the hour on the readers' clock first.",
    )
    number(
        "length_class",
        length_class,
        sealed="6242423862",
        mistakes={
            1: "An article that lies exactly on an edge has reached it.",
            3: "The shortest articles are in class 0.",
        },
        hint="Count the edges that the article has reached.",
    )
    number(
        "age_in_hours",
        age_in_hours,
        sealed="7a18e8c26f",
        mistakes={
            2500: "Times count milliseconds, not seconds.",
            150: "That is in minutes.",
            5.5: "A time zone moves both moments alike, so it changes no age.",
            -0.5: "A time zone moves both moments alike, so it changes no age.",
        },
        hint="Turn milliseconds into seconds, and seconds into hours.",
    )


def exercise_2(too_fast: Callable) -> None:
    returns(
        too_fast,
        "one reader",
        {
            "clicks": pd.DataFrame({"user": [0, 0, 0, 0], "time": [0, 400, 5000, 9000]}),
            "seconds": 1,
        },
        expected=[False, True, False, False],
        mistakes=[
            (
                [False, False, False, False],
                "The column `time` counts milliseconds, and the limit is in seconds.",
            ),
            (
                [True, True, False, False],
                "A first click has no pause before it, which is not a pause of zero.",
            ),
            (
                [True, False, True, True],
                "True should mark the faulty rows, and yours marks the good ones.",
            ),
            (
                [True, False, False, False],
                "You mark the earlier click of a fast pair. Mark the later one.",
            ),
        ],
    )
    returns(
        too_fast,
        "two readers who take turns",
        {
            "clicks": pd.DataFrame({"user": [0, 1, 0, 1], "time": [0, 300, 1500, 9000]}),
            "seconds": 2,
        },
        expected=[False, False, True, False],
        mistakes=[
            ([False, True, True, False], "A click is being compared with another reader's."),
        ],
    )
    returns(
        too_fast,
        "a pause of exactly the limit",
        {"clicks": pd.DataFrame({"user": [4, 4, 4], "time": [0, 3000, 5999]}), "seconds": 3},
        expected=[False, False, True],
        mistakes=[
            ([False, True, True], "A pause of exactly the limit is allowed."),
        ],
    )


def exercise_3(rows_to_keep: Callable) -> None:
    returns(
        rows_to_keep,
        "a log with one row logged twice",
        {
            "clicks": pd.DataFrame(
                {
                    "user": [0, 0, 0],
                    "article": [5, 5, 5],
                    "time": [20, 20, 90],
                    "created": [10, 10, 10],
                }
            )
        },
        expected=[0, 2],
        mistakes=[
            (
                [0],
                "A later return to the same story is lost. What tells it apart from a row "
                "that was logged twice?",
            ),
            ([0, 1, 2], "The row that was logged twice is now kept too."),
            ([2], "Of a row that was logged twice, one copy is a real click."),
        ],
    )
    returns(
        rows_to_keep,
        "several clicks in one millisecond",
        {
            "clicks": pd.DataFrame(
                {
                    "user": [0, 1, 1],
                    "article": [5, 5, 6],
                    "time": [20, 20, 20],
                    "created": [10, 10, 10],
                }
            )
        },
        expected=[0, 1, 2],
        mistakes=[
            ([0, 1], "Two different articles in one millisecond are two clicks."),
            ([0, 2], "Two different readers in one millisecond are two clicks."),
        ],
    )
    returns(
        rows_to_keep,
        "clicks around the moment of creation",
        {
            "clicks": pd.DataFrame(
                {
                    "user": [0, 1, 2],
                    "article": [5, 5, 5],
                    "time": [5, 10, 15],
                    "created": [10, 10, 10],
                }
            )
        },
        expected=[1, 2],
        mistakes=[
            ([2], "A click at the very moment of creation is possible."),
        ],
    )


def exercise_4(taste_findings: str) -> None:
    statements(
        "taste_findings",
        taste_findings,
        sealed="dacf1d45f2",
        a="Look at the printed share for the log without taste. Where does it come from?",
        b="Find the bar for that control at taste 0, and compare it with the dashed line.",
        c="Which of its two bars should cross zero, and which does?",
        d="Try it: change `readers`. Does the dot move, or only the bar?",
        e="Compare the two dots at taste 0.5.",
    )
