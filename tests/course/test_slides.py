import base64
import re
import shutil
from urllib.parse import unquote

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat import v4
from typer.testing import CliRunner

from helpers.cli import app
from helpers.course.running import find_lessons
from helpers.course.slides import build, slides_of
from helpers.data.files import InputError

OPENING = """# 07. Why & how?

An opening story.

After this lesson you can:

- add;
- subtract.

**Builds on** [lesson 06](06_more.ipynb). **In class** about 5 minutes."""
THEORY = r"""## Sums

Nobody needs to see this. Clicks add up. A sum of clicks is called a *tally*.

We add two numbers:

$$a_i * b_j < c_k * d \qquad e$$

where $a_i$ is small. Try `$HOME` and `$PATH`."""
QUIZ = """## Quiz

<details><summary>1. What is $1 + 1$?</summary>

Two.
</details>"""
PICTURE = v4.new_output("display_data", {"image/png": "AAAA"})


def ran(source, *outputs):
    return v4.new_code_cell(source, execution_count=1, outputs=list(outputs))


def write(lesson, *cells):
    notebook = nbformat.read(lesson, 4)
    notebook.cells = [v4.new_markdown_cell(c) if isinstance(c, str) else c for c in cells]
    nbformat.write(notebook, lesson)


def deck(lesson, *cells, **options):
    write(lesson, *cells)
    build([], out := lesson.parents[1] / "out", **options)
    return BeautifulSoup((out / "07_tiny.html").read_text(encoding="utf-8"), "html.parser")


def test_structure_goes_on_slides_and_prose_into_notes(lesson):
    printed = v4.new_output("stream", text="<script>3</script>\nChecked: it adds\n")
    cells = [OPENING, ran("import setup"), THEORY, ran("assert 1 + 2", printed), "So it does."]
    page = deck(lesson, *cells, ran("plt.show()", PICTURE), "Darker is more.\n\n" + QUIZ)
    notes = [aside.extract().text for aside in page.select("aside.notes")]
    slides = page.select("section")
    kinds = ["cover", "list", "outline", "list", "equation", "code", "figure", "quiz"]
    assert [slide["class"] for slide in slides] == [[f"is-{kind}"] for kind in kinds]
    cover, goals, _, term, equation, code, figure, quiz = slides
    assert cover.h2.text == "07. Why & how?" and notes[0] == "An opening story."
    assert goals.h2.text == "After this lesson you can" and len(goals("li")) == 2
    assert term("li")[-1].text == "A sum of clicks is called a tally."
    assert "Nobody needs" in notes[3]
    tex = [unquote(span["data-tex"]).strip() for span in equation.select("[data-tex]")]
    assert tex == ["a_i * b_j < c_k * d", "e", "a_i"] and "We add two numbers:" in equation.text
    assert "<script>3</script>" in code.text and not code.script and "Checked: it adds" in notes[5]
    assert figure.img["src"].endswith("AAAA") and "Darker is more." in figure.text
    assert quiz.select_one(".fragment").text.strip() == "Two."
    assert not re.search("Nobody needs|import setup|plt.show|Checked", page.text)


def test_long_tables_and_listings_continue_and_lose_nothing(lesson):
    table = "| n |\n|---|\n" + "".join(f"| {n} |\n" for n in range(40))
    lines = [f"x{n} = '<{n}>'" for n in range(50)]
    html = "<pre># a.py: f\n" + "\n".join(lines).replace("<", "&lt;") + "</pre>"
    listing = v4.new_output("display_data", {"text/html": html, "text/plain": "# a.py: f"})
    page = deck(lesson, OPENING, "## Long\n\n" + table, ran("course.listing(f)", listing))
    assert [cell.text for cell in page("td")] == [str(n) for n in range(40)]
    assert len(page("table")) == len(page("thead")) == len(page("pre")) == 3
    assert [line for pre in page("pre") for line in pre.text.splitlines()] == lines


def test_a_section_of_prose_alone_shows_its_sentences(lesson):
    page = deck(lesson, OPENING, "## Limits\n\nSee Eq. 3 of it. It is small.")
    assert [item.text for item in page("section")[-1]("li")] == ["See Eq. 3 of it.", "It is small."]


def test_pictures_in_the_text_travel_with_the_deck(lesson):
    lesson.with_name("a b.png").write_bytes(b"dots")
    page = deck(lesson, OPENING, "## Look\n\n![near](a%20b.png)")
    assert page.img["src"] == "data:image/png;base64," + base64.b64encode(b"dots").decode()


def test_the_command_adds_to_the_index_and_overwrites_only_when_told(lesson):
    write(lesson, OPENING, THEORY)
    shutil.copy(lesson, lesson.with_name("08_more.ipynb"))
    for name in ("07", "08"):
        assert CliRunner().invoke(app, ["slides", name, "--out", "out"]).exit_code == 0
    out = lesson.parents[1] / "out"
    index = BeautifulSoup((out / "index.html").read_text(encoding="utf-8"), "html.parser")
    assert [link["href"] for link in index("a")] == ["07_tiny.html", "08_more.html"]
    for name, chosen in [("07_tiny.html", "07"), ("index.html", "08")]:
        (out / name).write_text("mine")
        with pytest.raises(InputError, match=f"{name} exists"):
            build([chosen], out)
        assert (out / name).read_text() == "mine"
        (out / "08_more.html").unlink(missing_ok=True)
    build(["07"], out, overwrite=True)
    page = (out / "07_tiny.html").read_text(encoding="utf-8")
    loaded = re.findall(r'(?:src|href)="(?!data:)([^"]+)"', page)
    assert len(loaded) > 5 and all((out / name).is_file() for name in loaded)


@pytest.mark.parametrize(
    ("cells", "complaint"),
    [
        ([OPENING, THEORY, v4.new_code_cell("1")], "cell 3, was not run"),
        ([ran("1/0", v4.new_output("error", ename="E", evalue="", traceback=[]))], "in an error"),
        ([THEORY], "must begin with"),
    ],
)
def test_a_lesson_that_cannot_make_a_deck_is_named(lesson, cells, complaint):
    with pytest.raises(InputError, match=f"07_tiny.ipynb.*{complaint}"):
        deck(lesson, *cells)
    assert not (lesson.parents[1] / "out").exists()


@pytest.mark.parametrize("path", find_lessons(), ids=lambda path: path.stem)
def test_a_deck_has_every_equation_figure_and_question_of_its_lesson(path):
    cells, slides = nbformat.read(path, 4).cells, slides_of(path)
    prose = "".join(cell.source for cell in cells if cell.cell_type == "markdown")
    outputs = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    kinds = [kind for slide in slides for kind in slide.kinds]
    assert kinds.count("equation") == prose.count("$$") // 2
    assert kinds.count("figure") == sum("image/png" in o for o in outputs) + prose.count("![")
    assert kinds.count("quiz") == prose.count("<details>")


@pytest.mark.slow
def test_a_rerun_draws_figures_twice_as_finely(lesson):
    source = "import matplotlib.pyplot as plt\nplt.subplots(figsize=(4, 1), dpi=100)\nplt.show()"
    before = [OPENING, "## Look", v4.new_code_cell(source)]
    picture = base64.b64decode(deck(lesson, *before, rerun=True).img["src"].split(",")[1])
    assert 600 < int.from_bytes(picture[16:20]) < 800  # a PNG's width
    assert not nbformat.read(lesson, 4).cells[-1].outputs


FAULTS = """() => Reveal.getSlides().flatMap((slide, n) => {
    Reveal.slide(n);
    const outside = [...slide.querySelectorAll(".body, h2, p, pre, table, img, .equation")].filter(
        part => {
            const a = part.getBoundingClientRect();
            const b = (part.parentElement.closest(".body") ?? slide).getBoundingClientRect();
            return a.height && Math.max(
                b.left - a.left, b.top - a.top, a.right - b.right, a.bottom - b.bottom) > 1;
        });
    const body = slide.querySelector(".body");
    const wrong = outside.length || body.scrollWidth > body.clientWidth
        || !slide.querySelector("h2").innerText
        || slide.querySelector(".katex-error, [data-tex]:empty, [mathcolor='#cc0000']");
    return wrong ? [n + 1] : [];
})"""


@pytest.fixture
def browser():
    """A page in Chromium that can load files and nothing else."""
    playwright = pytest.importorskip("playwright.sync_api", reason="pip install playwright")
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    with playwright.sync_playwright() as tools:
        context = tools.chromium.launch(executable_path=program).new_context(offline=True)
        context.set_default_timeout(120_000)
        failed = []
        context.on("requestfailed", lambda request: failed.append(request.url))
        context.on("weberror", lambda error: failed.append(error.error))
        yield context.new_page()
        assert not failed


def visit(page, path):
    page.goto(path.resolve().as_uri())
    page.wait_for_selector(".reveal.ready")


@pytest.mark.slow
def test_nothing_overflows_and_all_mathematics_is_set(browser, tmp_path):
    build([], tmp_path)
    faults = {}
    for path in find_lessons():
        visit(browser, tmp_path / f"{path.stem}.html")
        faults[path.stem] = browser.evaluate(FAULTS)
    assert not any(faults.values()), faults


@pytest.mark.slow
def test_that_check_notices_a_wide_line_and_bad_mathematics(browser, lesson):
    deck(lesson, OPENING, "## Wide", ran("assert " + "x" * 150), "## Bad\n\n$$\\nonsense$$")
    visit(browser, lesson.parents[1] / "out" / "07_tiny.html")
    assert browser.evaluate(FAULTS) == [4, 5]


@pytest.mark.slow
def test_a_key_reveals_the_answer_which_the_speaker_sees_first(browser, lesson):
    deck(lesson, OPENING, QUIZ)
    visit(browser, lesson.parents[1] / "out" / "07_tiny.html")
    with browser.expect_popup() as opened:
        browser.keyboard.press("s")
    notes = opened.value.locator(".speaker-controls-notes")
    notes.get_by_text("An opening story.").wait_for()
    browser.keyboard.press("End")
    notes.get_by_text("Two.").wait_for()
    answer = browser.locator(".fragment")
    assert not answer.is_visible()
    browser.keyboard.press("Space")
    answer.wait_for(state="visible")
