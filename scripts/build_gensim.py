"""Compile gensim into the environment that runs this file. It needs a C++ compiler.

gensim 4.4.0 has no wheel for Python 3.14, and the C files in its source archive are too old to
compile there. Without them, its build writes new ones from their Cython sources.
"""

import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

VERSION = "4.4.0"


def pip(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", *arguments], check=True)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        pip("download", "--no-deps", "--no-binary=gensim", f"gensim=={VERSION}", "--dest", folder)
        with tarfile.open(Path(folder, f"gensim-{VERSION}.tar.gz")) as archive:
            archive.extractall(folder, filter="data")
        source = Path(folder, f"gensim-{VERSION}")
        for stale in [*source.rglob("*.c"), *source.rglob("*.cpp")]:
            stale.unlink()
        # The archive lacks the source of the edit-distance index, which the course does not use.
        (source / "gensim/similarities/fastss.pyx").write_text("FastSS = editdist = None\n")
        pip("install", "--no-deps", source)
