"""From a lesson's blocks to slides: what is shown, under which sentence, and what is only said."""

import re
from dataclasses import dataclass, field
from html import escape
from itertools import groupby, takewhile

from helpers.course.slides_blocks import ROOM, Block, bullets, soup

SENTENCE_END = r"(?<=[.?!])(?<!\b(?:Eq|al)\.)(?<!>\d\.)(?<!\be\.g\.)(?<!\bi\.e\.)\s+(?![a-z])"
# The lessons set a new term in bold, or in italics. Italics also stress a word, but such a word
# stands alone and has no article.
NEW_TERM = re.compile(r"<strong>|\b(an?|the|its|called) <em>|<em>[^<]+[ -]|^<em>", re.IGNORECASE)
LOOKS_BACK = re.compile(r"(That|This|These|It|Its|They|So|But|Both|We call (it|that|this))\b")
LOOKS_AHEAD = re.compile(r"(Here|Now|Next|Then|Finally|Last|Let|Take|Suppose|We|So we)\b|.*:$")


@dataclass
class Slide:
    title: str
    blocks: list[Block] = field(default_factory=list)
    lead: str = ""  # a sentence above the blocks
    caption: str = ""  # and one below
    notes: list[str] = field(default_factory=list)

    @property
    def kinds(self) -> list[str]:
        return [block.kind for block in self.blocks]

    @property
    def spare(self) -> float:
        used = sum(block.height for block in self.blocks)
        return ROOM - used - sum(_height(text) for text in (self.lead, self.caption))


def plan(blocks: list[Block]) -> list[Slide]:
    """The first block is the lesson's title."""
    farewell = [block for block in blocks if block.html.startswith("<strong>Next:</strong>")]
    blocks = [block for block in blocks if block not in farewell]
    starts = [i for i, block in enumerate(blocks) if block.kind in ("h1", "h2", "h3")]
    opening, *sections = (blocks[a:b] for a, b in zip(starts, [*starts[1:], None]))
    slides = _opening(opening[0].html, opening[1:])
    items = "".join(f"<li>{heading.html}</li>" for heading, *_ in sections if heading.kind == "h2")
    slides.append(Slide("Outline", [Block("outline", f"<ol>{items}</ol>")]))
    slides += [slide for heading, *rest in sections for slide in _section(heading.html, rest)]
    return slides + [Slide("Next", [Block("next", f"<p>{b.html}</p>")]) for b in farewell]


def _opening(title: str, blocks: list[Block]) -> list[Slide]:
    """The title, with the paragraph that says what the lesson builds on, and the objectives."""
    facts = [b for b in blocks if b.kind == "prose" and b.html.startswith("<strong>")]
    lines = re.split(r"(?=<strong>)", " ".join(block.html for block in facts))
    cover = Slide(title, [Block("cover", "".join(f"<p>{line}</p>" for line in lines if line))])
    slides = [cover]
    for block in blocks:
        if block.kind == "prose" and block not in facts:
            cover.notes.append(block.html)
        elif block.kind != "prose":
            announced = cover.notes and cover.notes[-1].endswith(":")
            slides.append(Slide(cover.notes.pop()[:-1] if announced else slides[-1].title, [block]))
    return slides


def _section(title: str, blocks: list[Block]) -> list[Slide]:
    runs = [list(run) for _, run in groupby(blocks, lambda block: block.kind == "prose")]
    slides: list[Slide] = []
    paragraphs: list[str] = []
    for run in runs:
        if run[0].kind == "prose":
            paragraphs += [block.html for block in run]
        elif shown := _pack(title, run):
            slides += _share(title, paragraphs, slides[-1] if slides else None, shown[0]) + shown
            paragraphs = []
        if slides or paragraphs:
            asides = [block.html for block in run if block.kind == "aside" and block.html]
            (slides[-1].notes if slides else paragraphs).extend(asides)
    if slides:
        return slides + _share(title, paragraphs, slides[-1], None)
    said = [sentence for paragraph in paragraphs for sentence in _sentences(paragraph)]
    return [Slide(title, [block], notes=paragraphs) for block in bullets(said)]  # nothing to show


def _pack(title: str, blocks: list[Block]) -> list[Slide]:
    """Blocks that follow each other share a slide while they fit, with room for a sentence."""
    slides: list[Slide] = []
    labelled = False
    for block, following in zip(blocks, [*blocks[1:], None]):
        if block.kind == "aside":
            continue
        last = slides[-1] if slides else None
        fits = last and last.spare - block.height >= (0 if block.kind == "printed" else 2)
        line = block.kind == "printed" and block.height <= 2
        label = block.kind == "still" or bool(line and following and following.kind == "table")
        if label or not (fits or labelled):  # a label stays with what comes after it
            slides.append(Slide(title, lead=block.name and f"<code>{escape(block.name)}</code>"))
        slides[-1].blocks.append(block)
        labelled = label
    return slides


def _share(title: str, prose: list[str], before: Slide | None, after: Slide | None) -> list[Slide]:
    """Share out the prose between two slides. Its first paragraph explains the one before, and
    its last announces the one after. New terms that neither shows get a slide between them.
    """
    if not prose:
        return []
    first, last = _sentences(prose[0]), _sentences(prose[-1])
    if after and not after.lead and after.kinds != ["quiz"]:
        explains = before and len(prose) == 1 and before.kinds[-1] != "equation"
        if not explains or after.kinds[0] == "equation":
            defined = before and len(prose) == 1 and before.kinds[-1] == "equation"
            free = last[1:] if defined and not last[0].endswith(":") else last  # "where x is..."
            after.lead = _fitting(free[::-1], after, backwards=True)
        else:  # one paragraph does both, so look for the sentence at which it turns
            turns = [i for i, sentence in enumerate(last) if i and LOOKS_AHEAD.match(sentence)]
            ahead = last[turns[-1] :] if turns else []
            after.lead = _fitting(ahead, after) if len(ahead) < 3 else ""
    if before and not before.caption and before.kinds[-1] not in ("listing", "list", "quiz"):
        rest = takewhile(lambda s: "<strong>" not in s and not LOOKS_AHEAD.match(s), first[1:])
        unused = takewhile(lambda s: not after or s not in after.lead, [first[0], *rest])
        before.caption = _fitting(list(unused), before)
    shown = f"{before and before.caption} {after and after.lead}"
    terms = [term for paragraph in prose for term in _terms(_sentences(paragraph), shown)]
    if not before and after and after.kinds == ["printed"]:  # too little to open a section with
        terms = [sentence for paragraph in prose[:-1] for sentence in _sentences(paragraph)]
    between = [Slide(title, [block]) for block in bullets(terms)]
    if before:
        before.notes.append(prose[0])
    for slide in [*between, after or (None if between else before)]:
        if slide:
            slide.notes += prose[1:] if before and (len(prose) > 1 or slide is before) else prose
    return between


def _fitting(sentences: list[str], slide: Slide, backwards: bool = False) -> str:
    """As many sentences as the slide has room for. That is two lines, or four for the first, for
    one that the last leans on, and for one that defines a term or a symbol.
    """
    taken: list[str] = []
    for sentence in sentences:
        defines = slide.spare > 8 and (NEW_TERM.search(sentence) or "data-tex" in sentence)
        needed = not taken or backwards and (defines or LOOKS_BACK.match(taken[-1]))
        if _height(" ".join([*taken, sentence])) > min(slide.spare + 0.5, 5 if needed else 2.5):
            break
        taken.append(sentence)
    return " ".join(taken[::-1] if backwards else taken)


def _terms(sentences: list[str], shown: str) -> list[str]:
    """The sentences that bring in a term, each with the one that leads up to it."""
    new = [bool(NEW_TERM.search(sentence)) and sentence not in shown for sentence in sentences]
    wanted = [this or following for this, following in zip(new, [*new[1:], False])]
    return [s for s, keep in zip(sentences, wanted) if keep and s not in shown]


def _sentences(paragraph: str) -> list[str]:
    parts = re.split(SENTENCE_END, " ".join(paragraph.split()))
    return [str(soup(part)) for part in parts]  # closes a tag that a full stop was inside


def _height(html: str) -> float:
    """The height of a sentence on a slide, in lines of code."""
    letters = len(soup(html).text) + 3 * html.count("data-tex")
    return 1.25 * -(-letters // 84)
