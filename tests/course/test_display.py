import configparser
import re
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure

from helpers import course
from helpers.course import display

HEADLINE = r'<script>alert("x")</script> & $5 or $\nope{6 \(x\)'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.pieces = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.pieces.append(data)


@pytest.fixture
def shown(monkeypatch):
    """The HTML of everything displayed."""
    pages = []
    monkeypatch.setattr(display, "display", lambda data, raw: pages.append(data["text/html"]))
    return pages


def as_nbval_sees(text):
    rules = configparser.ConfigParser(interpolation=None)
    rules.read(Path(__file__).parents[1] / "nbval.cfg")
    for name in rules.sections():
        text = re.sub(rules[name]["regex"], rules[name]["replace"], text)
    return text


def test_a_headline_stays_text_wherever_it_is_shown(shown):
    course.show(pd.DataFrame({HEADLINE: [HEADLINE]}, index=[HEADLINE]))
    course.highlight([HEADLINE], [1.0], label=HEADLINE)
    for html, times in zip(shown, (3, 2), strict=True):
        page = Page(html)
        assert "script" not in page.tags and "".join(page.pieces).count(HEADLINE) == times
        assert all(piece.count("$") < 2 and "\\(" not in piece for piece in page.pieces)


def test_a_headline_stays_text_in_a_plot():
    figure = Figure()
    course.intervals({HEADLINE: (0.6, 0.5, 0.7)}, "AUC", ax=figure.subplots())
    figure.draw_without_rendering()
    figure.suptitle(r"$5 or \nope{ $6")  # the control: unescaped, it is read as mathematics
    with pytest.raises(ValueError):
        figure.draw_without_rendering()


def test_intervals_draws_its_numbers():
    ax = Figure().subplots()
    course.intervals({"naml": (0.6, 0.5, 0.7)}, "AUC", line=0.4, ax=ax)
    assert [list(line.get_xdata()) for line in ax.lines] == [[0.5, 0.7], [0.6], [0.4, 0.4]]


def test_long_labels_are_cut():
    assert course.literal("Top seed wins the clay final", 17) == "Top seed wins..."
    assert course.literal("市议会今天通过了新的住房计划", 8) == "市议会今天..."


def test_cells_and_index(shown):
    course.show(pd.DataFrame({"n": [1200, 3], "share": [0.12345, None]}), digits=2)
    course.show(pd.Series([1], pd.Index([7], name="user"), name="clicks"))
    cells = [[piece for piece in Page(html).pieces if piece.strip()] for html in shown]
    assert cells == [["n", "share", "1200", "0.12", "3", "–"], ["user", "clicks", "7", "1"]]


def test_nbval_masks_trained_numbers_and_nothing_else(shown):
    for auc, readers in ((0.61, 5), (0.68, 5), (0.61, 6)):
        course.show(pd.DataFrame({"auc": [auc], "readers": [readers]}), trained=["auc"])
    for weights in ([0.2, 0.8], [-0.1, 0.4]):
        course.highlight(["a", "b"], weights)
    first, retrained, changed, shaded, reshaded = map(as_nbval_sees, shown)
    assert first == retrained != changed and shaded == reshaded
    assert as_nbval_sees(course.about(1234.5)) == as_nbval_sees(course.about(-0.1))


def test_a_listing_is_the_real_source(shown):
    course.listing(course.about)
    assert "# helpers/course/display.py: about\ndef about(value" in "".join(Page(shown[0]).pieces)
