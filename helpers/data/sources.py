"""Where a data set lives: the sample, a named set that downloads once, or a path."""

import os
from pathlib import Path

from helpers.data.files import InputError, atomic

PACKAGE = Path(__file__).resolve().parents[1]
INSTALLED = (PACKAGE / "bundled").is_dir()  # a wheel carries the sample and the notebooks
ROOT = PACKAGE / "bundled" if INSTALLED else PACKAGE.parent

MIND_URL = (
    "https://huggingface.co/datasets/Recommenders/MIND/resolve/"
    "2115068f457b577f93a268fffe22373e45727d89/"
)
MIND_ARCHIVES = {  # name -> file -> SHA-256
    "mind-demo": {
        "MINDdemo_train.zip": "b1031e2ffcc6d802fc13f60bb959add02ce0d80bb20532e576b7cc8716f43b44",
        "MINDdemo_dev.zip": "4e330564ab66591ed19ab4421de52a594d9140e3a7bf41f37d1c54b55381f898",
    },
    "mind-small": {
        "MINDsmall_train.zip": "6ef97a271580b98ccfc4301ada55cc639423cb0576a78b8dcfcf74a4dbcc3194",
        "MINDsmall_dev.zip": "d6ce515dcaa6b6d47ddf0a326eebc8a31b84735ae410285c9882ca2a06eec669",
    },
    "mind-large": {
        "MINDlarge_train.zip": "7e7da0ecc45db1d8769eebf92301675e7af443b0d5266ac12b6e102bb8399233",
        "MINDlarge_dev.zip": "67b0437b48b6baee5655b6063a56d29edbcc92308fc0140555b0ae27263cf9e9",
    },
}
GLOBO = "gspmoreira/news-portal-user-interactions-by-globocom"


def download_folder() -> Path:
    """`NEWSREC_DATA`, else the checkout's data/, else a folder in the user's home."""
    default = Path.home() / "newsrec-data" if INSTALLED else ROOT / "data"
    return Path(os.environ.get("NEWSREC_DATA") or default).expanduser()


def locate(dataset: str | Path, kind: str) -> Path:
    """The folder of `dataset`. `kind` is "clicks" or "impressions"."""
    if dataset == "sample":
        return ROOT / "data" / "sample" / kind
    names = ["globo"] if kind == "clicks" else list(MIND_ARCHIVES)
    if dataset in names:
        folder = download_folder() / dataset
        if dataset == "globo":
            _fetch_globo(folder)
        else:
            for file, checksum in MIND_ARCHIVES[str(dataset)].items():
                fetch(MIND_URL + file, checksum, folder / file)
        return folder
    folder = Path(dataset).expanduser()
    if not folder.is_dir():
        raise InputError(
            f"No folder '{folder}' (looking from {Path.cwd()}). "
            f"For {kind}, give a folder or one of: sample, {', '.join(names)}."
        )
    return folder / kind if (folder / kind).is_dir() and _holds_both(folder) else folder


def _holds_both(folder: Path) -> bool:
    return (folder / "clicks").is_dir() and (folder / "impressions").is_dir()


def fetch(url: str, checksum: str, path: Path) -> None:
    """Download `url` unless `path` exists. Only a file with the right checksum gets that name."""
    if path.exists():
        return
    import pooch

    try:
        pooch.retrieve(url, f"sha256:{checksum}", path.name, path.parent, progressbar=True)
        path.chmod(0o644)  # it began as a private temporary file, and a class may share it
    except (OSError, ValueError) as error:
        raise InputError(
            f"Could not download {url}: {error}\nTry again, or put the file at {path} yourself. "
            "NEWSREC_DATA moves that folder."
        ) from error


def _fetch_globo(folder: Path) -> None:
    if any(folder.glob("*")):
        return
    try:
        import kagglehub

        with atomic(folder) as scratch:
            kagglehub.dataset_download(GLOBO, output_dir=str(scratch))
    except Exception as error:  # kagglehub's errors have no common base
        raise InputError(
            f"Could not download Globo: {error}\nInstall kagglehub (pip install kagglehub), "
            f"or unpack Kaggle's {GLOBO} into {folder} yourself."
        ) from error
