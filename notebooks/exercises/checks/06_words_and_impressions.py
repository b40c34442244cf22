"""Checks for the exercises of lesson 06. docs/exercises.md says how they work."""

from collections.abc import Callable

import numpy as np

from helpers.course.exercises import number, returns, statements


def exercise_1(impression_auc: float, impression_mrr: float, impression_ndcg: float) -> None:
    number(
        "impression_auc",
        impression_auc,
        sealed="cb018c6e59",
        mistakes={
            0.4: "You counted the pairs in which the non-click is ahead.",
            0.7: "One click ahead of the other click is no pair.",
            0.429: "There are fewer pairs: each has a click and a non-click.",
            0.8: "Both clicks count.",
        },
        hint="For each click, count the non-clicks below it.",
    )
    number(
        "impression_mrr",
        impression_mrr,
        sealed="4f6d1f77f3",
        mistakes={
            0.5: "That is lesson 02's reciprocal rank of the first hit. Here every click counts.",
            0.7: "Divide by the number of clicks.",
            0.286: "Take the reciprocals first, and then their mean.",
        },
        hint="Average one over the rank of each click.",
    )
    number(
        "impression_ndcg",
        impression_ndcg,
        sealed="aac5ba480f",
        mistakes={
            0.631: "Z is the sum with both clicks on top.",
            0.296: "Z has only as many terms as there are clicks.",
            1.018: "Only the first three places count, and Z is missing.",
        },
        hint="Only clicks in the first three places count above the line. Z has both.",
    )


def exercise_2(mean_auc: Callable) -> None:
    returns(
        mean_auc,
        "two impressions",
        {
            "scores": np.array([0.2, 0.1, 3, 2, 1, 0.5]),
            "labels": np.array([1, 0, 0, 1, 0, 0], bool),
            "offsets": np.array([0, 2, 6]),
        },
        expected=0.8333,
        mistakes=[
            (0.5, "All the scores are pooled. Compare candidates only within an impression."),
            (0.75, "Long impressions count for more. Each should count once."),
            (0.1667, "You count the pairs in which the non-click is ahead."),
        ],
    )
    returns(
        mean_auc,
        "a tie",
        {
            "scores": np.array([2.0, 2, 1, 3, 0]),
            "labels": np.array([1, 0, 0, 0, 0], bool),
            "offsets": np.array([0, 5]),
        },
        expected=0.625,
        mistakes=[
            (0.5, "A tie counts as a loss. It is worth one half."),
            (
                0.75,
                "A tie counts as a win. A model with one score for everything would be perfect.",
            ),
        ],
    )
    returns(
        mean_auc,
        "impressions whose labels are all alike",
        {
            "scores": np.array([5.0, 4, 1, 2, 7]),
            "labels": np.array([1, 0, 0, 0, 1], bool),
            "offsets": np.array([0, 2, 4, 5]),
        },
        expected=1,
        mistakes=[
            (np.nan, "An impression without any pair has turned the mean into NaN."),
            (0.3333, "An impression without any pair should be left out, and not count as zero."),
        ],
    )


def exercise_3(title_vectors: Callable) -> None:
    returns(
        title_vectors,
        "titles of two lengths",
        {
            "ids": np.array([[2, 3, 0, 0], [3, 1, 2, 0]]),
            "table": np.array([[0.0, 0], [3, 3], [6, 0], [0, 12]]),
        },
        expected=[[3, 6], [3, 5]],
        mistakes=[
            (
                [[1.5, 3], [2.25, 3.75]],
                "The more padding a title has, the shorter its vector. What is the sum divided by?",
            ),
            ([[1.2, 2.4], [1.8, 3]], "Each title needs its own number of words."),
            ([[3, 6], [4.5, 7.5]], "An unknown word is still a word."),
        ],
    )
    returns(
        title_vectors,
        "an empty title",
        {"ids": np.array([[0, 0], [2, 2]]), "table": np.array([[0.0, 0], [3, 3], [6, 0]])},
        expected=[[0, 0], [6, 0]],
        mistakes=[
            ([[np.nan, np.nan], [6, 0]], "An empty title is divided by zero."),
        ],
    )


def exercise_4(word2vec_findings: str) -> None:
    statements(
        "word2vec_findings",
        word2vec_findings,
        sealed="0dd6180350",
        a="As written, which pair has the highest cosine? Do those two ever meet?",
        b="The two differ in one word. How far apart are those two words?",
        c="Look at the control, before the mean is subtracted.",
        d="Compare the first and the last column in the first two rows.",
        e="What exactly is handed to `Word2Vec`?",
    )
