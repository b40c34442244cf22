"""One look for every figure, and the two kinds of figure that most lessons draw."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch

COLOURS = {  # Okabe and Ito's colours, which stay apart under colour blindness
    "blue": "#0072B2",
    "orange": "#E69F00",
    "green": "#009E73",
    "red": "#D55E00",
    "purple": "#CC79A7",
    "sky": "#56B4E9",
    "grey": "#777777",
}


def set_style() -> None:
    rc = {"figure.figsize": (7.5, 3.2), "figure.dpi": 90, "figure.constrained_layout.use": True}
    sns.set_theme(
        style="whitegrid",
        palette=list(COLOURS.values()),
        font="DejaVu Sans",
        font_scale=0.85,
        rc=rc,
    )


def literal(text: object, width: int = 60) -> str:
    """Text from data as a plot label: shortened, and with $ kept from starting mathematics."""
    line = " ".join(str(text).split())
    if len(line) > width:
        line = line[: width - 2].rsplit(" ", 1)[0][: width - 3] + "..."  # between words, if any
    return line.replace("$", r"\$")


def diagram(
    boxes: Mapping[str, tuple[float, float, str, str]],
    arrows: Sequence[str],
    height: float = 3.0,
    width: float = 8.5,
) -> None:
    """Boxes and arrows. A box is name: (x, y, text, colour); an arrow is "a > b" or "a > b > c".

    By habit, data is grey, learned layers are blue, results green, and what is new orange.
    """
    figure, ax = plt.subplots(figsize=(width, height), layout="none")
    figure.subplots_adjust(0, 0, 1, 1)
    xs, ys = [box[0] for box in boxes.values()], [box[1] for box in boxes.values()]
    ax.set(xlim=(min(xs) - 0.55, max(xs) + 0.55), ylim=(min(ys) - 0.55, max(ys) + 0.55))
    ax.axis("off")
    drawn = {}
    for name, (x, y, text, colour) in boxes.items():
        face = sns.light_palette(COLOURS[colour], 8)[1]
        frame = {"boxstyle": "round,pad=0.45", "fc": face, "ec": COLOURS[colour], "lw": 1.3}
        drawn[name] = ax.text(x, y, text, ha="center", va="center", fontsize=9.5, bbox=frame)
    figure.draw_without_rendering()  # the boxes now know their size, so arrows can stop at them
    for path in arrows:
        names = [name.strip() for name in path.split(">")]
        for a, b in zip(names, names[1:]):
            ends = {"patchA": drawn[a].get_bbox_patch(), "patchB": drawn[b].get_bbox_patch()}
            style = {"arrowstyle": "-|>", "mutation_scale": 13, "color": "#444444", "zorder": 4}
            ax.add_patch(FancyArrowPatch(boxes[a][:2], boxes[b][:2], **ends, **style))  # type: ignore[arg-type]
    plt.show()


def intervals(
    results: Mapping[str, Sequence[float]],
    xlabel: str,
    line: float | None = None,
    ax: Axes | None = None,
) -> None:
    """A dot and a bar for each name: (mean, low, high). `line` marks chance, or no difference."""
    axes = ax or plt.subplots(figsize=(7, 0.9 + 0.38 * len(results)))[1]
    for row, (mean, low, high) in enumerate(results.values()):
        axes.plot([low, high], [row, row], color=COLOURS["blue"], lw=2)
        axes.plot(mean, row, "o", color=COLOURS["blue"])
    if line is not None:
        axes.axvline(line, color=COLOURS["grey"], ls="--")
    axes.set_yticks(range(len(results)), [literal(name) for name in results])
    axes.set(xlabel=xlabel, ylim=(len(results) - 0.5, -0.5))
    if ax is None:
        plt.show()
