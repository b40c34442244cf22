"""The instructor's guide must keep up with the lessons."""

import re
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[1]
GUIDE = (ROOT / "docs" / "teaching.md").read_text("utf-8")
LESSONS = {path.name[:2]: path for path in sorted(ROOT.glob("notebooks/[0-9][0-9]_*.ipynb"))}


def part(heading):
    """The last section with this heading, since "14 weeks" comes before lesson 14."""
    return re.findall(rf"(?ms)^### {heading}.*?(?=^##)", GUIDE)[-1]


def prose(number):
    cells = nbformat.read(LESSONS[number], 4).cells
    return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def minutes(lesson):
    """Those at the head of the notebook, less the guide's cut for a lesson with a star."""
    whole = int(re.search(r"\*\*In class\*\*\s+about\s+(\d+)", prose(lesson[:2]))[1])
    cut = int(re.search(r"\*\*Cut\*\* \((\d+)", part(lesson[:2]))[1])
    return whole - cut * lesson.endswith("*")


@pytest.mark.parametrize("number", LESSONS)
def test_a_plan_has_the_lessons_minutes_and_sections(number):
    rows = re.findall(r"(?m)^\| (\d+) \| (.*?) \|", part(number))
    assert sum(int(length) for length, _ in rows) == minutes(number)
    headings = re.findall(r"(?m)^##+ (.*)", prose(number))
    named = [name for _, names in rows for name in names.split("; ")]
    assert not [name for name in named if not any(h.startswith(name) for h in headings)]


@pytest.mark.parametrize("route", ["6 weeks", "One day"])
def test_a_route_adds_up(route):
    rows = re.findall(r"(?m)^\| [\d:]+ \| ([\d*, ]+) \| (\d+) \|", part(route))
    assert len(rows) == 6
    for lessons, total in rows:
        assert sum(map(minutes, lessons.split(", "))) == int(total), lessons


def test_the_rubric_has_a_hundred_points():
    rubric = GUIDE[GUIDE.index("| Criterion") :]
    assert sum(map(int, re.findall(r"(?m)^\| [\w ]+ \| (\d+) \|", rubric))) == 100
