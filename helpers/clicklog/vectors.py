"""A vector for each article: the data's embeddings, or else word2vec over the readers' clicks."""

import numpy as np

from helpers.clicklog.timeline import Timeline


def article_vectors(train: Timeline, seed: int = 0) -> np.ndarray:
    """[articles, d] vectors of length 1, or of zeros where nothing is known of the article."""
    vectors = train.log.embeddings
    if vectors is None:
        vectors = click_vectors(train, seed=seed)
    vectors = vectors - np.nanmean(vectors[train.clicked], axis=0)  # drop what all share
    vectors = np.nan_to_num(vectors, copy=False)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def click_vectors(train: Timeline, size: int = 32, epochs: int = 3, seed: int = 0) -> np.ndarray:
    """Word2vec with readers as sentences and articles as words. Unclicked articles get NaN."""
    from gensim.models import Word2Vec

    order = train.user.argsort(kind="stable")
    ends = np.flatnonzero(np.diff(train.user[order])) + 1
    sentences = [clicks.tolist() for clicks in np.split(train.article[order], ends)]
    np.random.default_rng(seed).shuffle(sentences)  # reader ids follow time
    model = Word2Vec(  # gensim repeats itself only with one worker
        sentences,
        vector_size=size,
        sg=1,
        window=3,
        alpha=0.05,
        min_count=1,
        epochs=epochs,
        seed=seed,
        workers=1,
    )
    vectors = np.full((train.n_articles, size), np.nan, np.float32)
    vectors[model.wv.index_to_key] = model.wv.vectors
    return vectors
