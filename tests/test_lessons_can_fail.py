"""The proofs that the impression lessons' checks notice training that does nothing."""

from pathlib import Path

import nbformat
import pytest

from helpers.course.running import execute, find_lessons

FAULTS = {
    "zero learning rate": """
import torch
real_adam = torch.optim.Adam
torch.optim.Adam = lambda weights, rate, **more: real_adam(weights, 0.0, **more)
""",
    "shuffled labels": """
from helpers.neural import batches
real_draw = batches.draw_samples
def draw(split, negatives, rng):
    owners, articles = real_draw(split, negatives, rng)
    return owners, rng.permuted(articles, axis=1)
batches.draw_samples = draw
""",
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("lesson", ["00", "07", "08", "09", "10", "11"])
def test_a_lesson_fails_with(lesson, fault, tmp_path):
    notebook = nbformat.read(find_lessons([lesson])[0], 4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(FAULTS[fault]))
    nbformat.write(notebook, broken := Path(tmp_path / "broken.ipynb"))
    assert "should hold with the default parameters" in execute(broken, tmp_path / "out.ipynb", {})


@pytest.mark.slow
@pytest.mark.parametrize("data", ["mind", "ebnerd"])
@pytest.mark.parametrize("lesson", ["06", "07", "08", "09", "10", "11"])
def test_a_lesson_runs_on_real_data(lesson, data, real_data, tmp_path):
    values = {"dataset": str(real_data / data)} | ({} if lesson == "06" else {"epochs": 1})
    assert execute(find_lessons([lesson])[0], tmp_path / "out.ipynb", values) == ""
