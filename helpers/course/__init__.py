"""What the lessons use to set themselves up and to show things."""

from helpers.course.display import about, highlight, listing, measured, show
from helpers.course.lesson import start
from helpers.course.plots import COLOURS, diagram, intervals, literal

__all__ = [
    "COLOURS",
    "about",
    "diagram",
    "highlight",
    "intervals",
    "listing",
    "literal",
    "measured",
    "show",
    "start",
]
