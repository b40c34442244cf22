"""What the lessons use to set themselves up and to show things."""

from helpers.course.display import about, highlight, listing, measured, show
from helpers.course.impressions import (
    candidates,
    compare,
    configurations,
    difference,
    pick_impression,
    real_differences,
    real_scores,
)
from helpers.course.lesson import start
from helpers.course.plots import COLOURS, diagram, intervals, literal
from helpers.course.sliders import explore

__all__ = [
    "COLOURS",
    "about",
    "candidates",
    "compare",
    "configurations",
    "diagram",
    "difference",
    "explore",
    "highlight",
    "intervals",
    "listing",
    "literal",
    "measured",
    "pick_impression",
    "real_differences",
    "real_scores",
    "show",
    "start",
]
