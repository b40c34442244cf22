"""Checks for the exercises of lesson 09. docs/exercises.md says how they work."""

from collections.abc import Callable

import torch

from helpers.course.exercises import number, returns, statements


def exercise_1(
    swaps_made: float, words_left: float, window_survives: float, entries_changed: float
) -> None:
    number(
        "swaps_made",
        swaps_made,
        sealed="3ddfd25050",
        mistakes={
            4: "That is how many words are moved, or the wrong rate. One swap moves two.",
            1.6: "The swaps come first, when the title is still whole.",
            1: "The rate counts swaps for each word, and not words that are moved.",
        },
        hint="Multiply the number of words by the rate of swaps.",
    )
    number(
        "words_left",
        words_left,
        sealed="921648a615",
        mistakes={
            4: "That is how many are deleted.",
            14.4: "A swap removes no word.",
            14: "A swap removes no word.",
            18: "That is the wrong rate.",
        },
        hint="Only deletion changes the number of words.",
    )
    number(
        "window_survives",
        window_survives,
        sealed="70d6c5b3d9",
        mistakes={
            0.8: "That is the chance for one word.",
            0.4: "The three draws are independent, so their chances multiply.",
            0.488: "That is the chance that at least one goes.",
            0.008: "That is the chance that all three go.",
            0.992: "That is the chance that at least one survives.",
        },
        hint="Each word has its own draw.",
    )
    number(
        "entries_changed",
        entries_changed,
        sealed="a99eb85d87",
        mistakes={
            48: "Some heads never see the changed clicks.",
            8: "That is one head's part.",
            3: "That is the number of heads. Each has several entries.",
            0: "That is so when the model is scored. We ask about training.",
        },
        hint="The heads' outputs are joined end to end.",
    )


def exercise_2(blank_words: Callable) -> None:
    returns(
        blank_words,
        "a title without padding",
        {
            "ids": torch.tensor([[11, 12, 13, 14]]),
            "luck": torch.tensor([[0.75, 0.125, 0.5, 0.25]]),
            "rate": 0.5,
        },
        expected=[[11, 1, 13, 1]],
        mistakes=[
            ([[11, 0, 13, 0]], "Id 0 is padding. The unknown word has another id."),
            ([[11, 1, 1, 1]], "A word whose luck equals the rate stays."),
            ([[11, 12, 1, 14]], "The lucky words are blanked, and the unlucky ones stay."),
        ],
    )
    returns(
        blank_words,
        "a padded title",
        {"ids": torch.tensor([[11, 12, 0]]), "luck": torch.tensor([[0.9, 0.1, 0.2]]), "rate": 0.3},
        expected=[[11, 1, 0]],
        mistakes=[
            ([[11, 1, 1]], "Padding has been turned into words."),
        ],
    )
    returns(
        blank_words,
        "an unlucky title beside a lucky one",
        {
            "ids": torch.tensor([[11, 12, 0], [13, 14, 15]]),
            "luck": torch.tensor([[0.1, 0.3, 0.2], [0.9, 0.7, 0.1]]),
            "rate": 0.6,
        },
        expected=[[1, 12, 0], [13, 14, 1]],
        mistakes=[
            (
                [[1, 1, 0], [13, 14, 1]],
                "A title has lost all its words. Each title keeps its own luckiest.",
            ),
        ],
    )
    returns(
        blank_words,
        "padding that is luckier than any word",
        {"ids": torch.tensor([[11, 12, 0]]), "luck": torch.tensor([[0.2, 0.1, 0.9]]), "rate": 0.6},
        expected=[[11, 1, 0]],
        mistakes=[
            (
                [[1, 1, 0]],
                "The luckiest place is padding here. It is the luckiest word that stays.",
            ),
        ],
    )


def exercise_3(swap_once: Callable) -> None:
    returns(
        swap_once,
        "a full title and a short one",
        {
            "ids": torch.tensor([[11, 12, 13, 14], [21, 22, 0, 0]]),
            "draws": torch.tensor([[0.3, 0.9], [0.1, 0.8]]),
        },
        expected=[[11, 14, 13, 12], [22, 21, 0, 0]],
        mistakes=[
            (
                [[11, 14, 13, 12], [0, 22, 0, 21]],
                "A word has changed places with padding. Among how many places does a draw choose?",
            ),
            (
                [[11, 12, 13, 14], [22, 21, 0, 0]],
                "The titles' lengths are matched with the two draws, and not with the titles. "
                "Print their shape.",
            ),
            ([[13, 12, 11, 14], [21, 22, 0, 0]], "The last word can never be picked."),
        ],
    )
    returns(
        swap_once,
        "a title with an unknown word",
        {"ids": torch.tensor([[11, 1, 13, 0, 0]]), "draws": torch.tensor([[0.9, 0.1]])},
        expected=[[13, 1, 11, 0, 0]],
        mistakes=[
            ([[1, 11, 13, 0, 0]], "An unknown word is still a word."),
        ],
    )


def exercise_4(deletion_findings: str) -> None:
    statements(
        "deletion_findings",
        deletion_findings,
        sealed="e101a61398",
        a="Compare the two columns in the first row.",
        b="Read down the first column.",
        c="Read down the second column.",
        d="Compare the first two rows exactly. Can a sum of votes notice a swap?",
        e="Cover the second column. What would you conclude?",
    )
