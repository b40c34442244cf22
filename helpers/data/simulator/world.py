"""Articles, readers and what happens when they meet. Time is in hours from the start."""

import numpy as np
import pandas as pd

from helpers.data.simulator import stories

TOPICS, TOWNS = len(stories.TOPICS), len(stories.TOWNS)
PER_CATEGORY = 3  # topics
FRONT_PAGE = 150  # articles on offer at one time
RHYTHM = np.array([2, 1, 1, 1, 1, 2, 4, 6, 7, 7, 6, 7, 8, 7, 6, 6, 6, 7, 8, 9, 9, 8, 6, 4])


def daytimes(days: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A moment on each of these days: few at night, most in the evening."""
    return 24 * days + rng.choice(24, len(days), p=RHYTHM / RHYTHM.sum()) + rng.random(len(days))


def topic_shares() -> np.ndarray:
    """Some subjects are written about, and liked, more than others."""
    shares = 1 / (4 + (np.arange(TOPICS) * 7) % TOPICS)
    return shares / shares.sum()


def make_articles(n: int, days: int, rng: np.random.Generator) -> pd.DataFrame:
    """Stories break at random; each yields one or more articles that say nearly the same."""
    story = np.repeat(np.arange(n), rng.geometric(0.6, n))[:n]
    topic = rng.choice(TOPICS, n, p=topic_shares())[story]
    town = rng.integers(TOWNS, size=n)[story]
    plot = rng.integers(20, size=(n, 3))[story]  # who, does, what
    style = rng.integers(420, size=(n, 6))
    follow_up = np.r_[False, story[1:] == story[:-1]]
    broke = daytimes(rng.integers(-1, days, n), rng)[story]
    rows = zip(topic.tolist(), town.tolist(), plot, style)
    articles = pd.DataFrame([_write(*row) for row in rows]).assign(
        story=story,
        topic=topic,
        town=town,
        published=broke + follow_up * rng.exponential(3, n),
        appeal=rng.normal(0, 1, n)[story] * 0.8 + rng.normal(0, 0.6, n),
        lifetime=rng.lognormal(np.log(8), 0.5, n),  # hours until attention falls to 1/e
        words=rng.normal(190, 65, n).clip(20).astype(int),
    )
    articles.loc[rng.random(n) < 0.05, "abstract"] = ""
    return articles.sample(frac=1, random_state=rng).reset_index(drop=True)  # ids say nothing


def _write(topic: int, town: int, plot: np.ndarray, style: np.ndarray) -> dict[str, str]:
    (category, subcategory), lexicon = list(stories.TOPICS.items())[topic]
    whos, verbs, whats = (part.split(",") for part in lexicon.split("|"))

    def pick(options: list[str], number: int) -> str:
        return options[number % len(options)]

    slots = {
        "town": stories.TOWNS[town],
        "who": pick(whos, plot[0]),
        "does": pick(verbs, plot[1]),
        "what": pick(whats, plot[2]),
        "peer": pick(whos, plot[0] + 1 + style[0] % 3),
        "other": pick(whats, plot[2] + 1 + style[1] % 4),
        "hook": pick(stories.HOOKS, style[2]),
        "when": pick(stories.WHENS, style[3]),
    }
    title = pick(stories.TITLES, style[4]).format(**slots)
    abstract = pick(stories.ABSTRACTS, style[5]).format(**slots)
    title = title[0].upper() + title[1:]
    return {"category": category, "subcategory": subcategory, "title": title, "abstract": abstract}


def make_readers(n: int, days: int, rng: np.random.Generator, late: float = 0.2) -> pd.DataFrame:
    """Two lasting interests, one that fades, one that grows, and a town. Some join `late`."""
    liked = rng.choice(TOPICS, (n, 4), p=topic_shares())
    readers = pd.DataFrame(liked, columns=["first", "second", "fading", "growing"])
    return readers.assign(
        town=rng.integers(TOWNS, size=n),
        activity=rng.lognormal(0, 1, n),
        joined=np.where(rng.random(n) < late, rng.integers(days, size=n), 0),
    )


def attraction(
    readers: pd.DataFrame, articles: pd.DataFrame, hours: np.ndarray, days: int
) -> np.ndarray:
    """[visits, articles]: the true log-odds that each visitor picks each article when shown it."""
    topic, drift = articles.topic.to_numpy(), (hours / (24 * days))[:, None]
    strengths: dict[str, float | np.ndarray]
    strengths = {"first": 1.0, "second": 0.7, "fading": 1 - drift, "growing": drift}
    interest = np.zeros((len(readers), len(articles)))
    for name, strength in strengths.items():
        liked = readers[name].to_numpy()[:, None]
        match = 0.5 * (liked == topic) + 0.5 * (liked // PER_CATEGORY == topic // PER_CATEGORY)
        interest = np.maximum(interest, strength * match)
    home = readers.town.to_numpy()[:, None] == articles.town.to_numpy()
    age = hours[:, None] - articles.published.to_numpy()
    return 2.2 * interest + 1.0 * home + 0.4 * articles.appeal.to_numpy() - 0.3 * np.log1p(age)


def make_visits(
    readers: pd.DataFrame,
    articles: pd.DataFrame,
    n: int,
    days: int,
    rng: np.random.Generator,
    shown: float = 13,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Visits in time order, and a row for each article shown: visit, article, truth, clicked."""
    reader = rng.choice(len(readers), n, p=readers.activity / readers.activity.sum())
    hour = daytimes(rng.integers(readers.joined.to_numpy()[reader], days), rng)
    visits = pd.DataFrame({"reader": reader, "hour": hour}).sort_values("hour", ignore_index=True)
    blocks = []
    for _, block in visits.groupby([visits.hour.astype(int), visits.index // 5000]):
        # The editors promote what is fresh and appealing. They know nothing about the reader.
        age = block.hour.iloc[0] - articles.published
        promotion = (1.5 * articles.appeal - age / articles.lifetime)[age > 0].nlargest(FRONT_PAGE)
        page, shape = articles.loc[promotion.index], (len(block), len(promotion))
        order = np.argsort(-promotion.to_numpy() - rng.gumbel(size=shape))  # no article twice
        length = rng.lognormal(np.log(shown), 0.6, (len(block), 1)).clip(3, 100).astype(int)
        on_screen = order.argsort() < length
        truth = attraction(readers.iloc[block.reader], page, block.hour.to_numpy(), days)
        choice = np.where(on_screen, truth + rng.gumbel(size=shape), -np.inf)  # a softmax draw
        wanted = np.minimum(rng.geometric(0.72, (len(block), 1)), length - 1)
        clicked = (-choice).argsort().argsort() < wanted
        row, column = np.nonzero(on_screen)
        shuffled = np.lexsort((rng.random(len(row)), row))  # position gives nothing away
        row, column = row[shuffled], column[shuffled]
        rows = {
            "visit": block.index[row],
            "article": page.index[column],
            "truth": truth[row, column],
        }
        frame = pd.DataFrame(rows).astype(
            {"visit": "int32", "article": "int32", "truth": "float32"}
        )
        blocks.append(frame.assign(clicked=clicked[row, column]))
    return visits, pd.concat(blocks, ignore_index=True)
