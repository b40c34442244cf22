"""Lesson 04's trained numbers are masked in nbval, so its checks must catch broken training."""

import ast
from pathlib import Path

import nbformat
import pytest

from helpers.course import running

LESSON = Path(__file__).parents[2] / "notebooks" / "04_lstm_multi_input.ipynb"
SABOTAGE = """
import torch
from helpers.course.lesson import Lesson
from helpers.training import loop

verdicts, honest_epoch = [], loop.run_epoch
Lesson.check = lambda self, condition, claim: verdicts.append(bool(condition))

def shuffle(batch):
    if hasattr(batch, "candidates"):  # the click is any one of the candidates
        return batch._replace(target=torch.randint_like(batch.target, batch.candidates.shape[1]))
    return batch._replace(target=batch.target[torch.randperm(len(batch.target))])

def run_epoch(model, batches, optimizer, *rest, **named):
    if FAULT == "zero learning rate":
        optimizer.step = lambda: None
    if FAULT == "shuffled labels":
        batches = map(shuffle, batches)
    return honest_epoch(model, batches, optimizer, *rest, **named)

loop.run_epoch = run_epoch
"""


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["none", "zero learning rate", "shuffled labels"])
def test_every_check_fails_exactly_when_training_is_broken(fault, tmp_path):
    notebook = nbformat.read(LESSON, 4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(f"FAULT = {fault!r}{SABOTAGE}"))
    notebook.cells.append(nbformat.v4.new_code_cell("print(verdicts)"))
    nbformat.write(notebook, tmp_path / "lesson.ipynb")
    assert running.execute(tmp_path / "lesson.ipynb", tmp_path / "run.ipynb", {}) == ""
    printed = nbformat.read(tmp_path / "run.ipynb", 4).cells[-1].outputs[0].text
    assert ast.literal_eval(printed) == [fault == "none"] * 3
