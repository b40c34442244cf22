"""Two processes, each with half of every batch, against one process with all of it."""

import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file

from helpers.data.sources import locate
from helpers.training.recipe import REGULARIZERS

WORKER = """
import sys, torch
from safetensors.torch import save_file
from helpers.training import adversary, processes, suite, trained
from helpers.training.ascent import Ball
from helpers.training.recipe import Recipe

# Random draws differ between processes, so they give way to functions of the sample alone.
adversary.dropout = lambda x, rate: x * (1 + rate)
Ball.random = lambda self, like: self.project(like.detach().flip(-1) / 50)
torch.set_default_dtype(torch.float64)
torch.optim.Adam = lambda weights, rate, fused: torch.optim.SGD(weights, 0.5)  # shows any scale
weights = {}
with processes.joined("cpu"):
    for name in sys.argv[2:]:
        settings = suite.PLANTED | {"epochs": 1, "batch_size": 7, "device": "cpu"}
        recipe = Recipe.of(model="tanr", regularizer=name, **settings)
        model = trained.train(suite.planted(21), recipe).model  # batches split 4 to 3
        weights[name] = torch.nn.utils.parameters_to_vector(model.parameters())
    save_file(weights, f"{sys.argv[1]}{processes.share()[0]}")
"""
TORCHRUN = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="torch lacks libuv on Windows")


def test_two_processes_make_the_updates_of_one(tmp_path):
    (script := tmp_path / "worker.py").write_text(WORKER)
    names = [name for name in REGULARIZERS if name != "distance"]
    subprocess.run([sys.executable, script, tmp_path / "one", *names], check=True, timeout=200)
    subprocess.run(
        [*TORCHRUN, "--nproc-per-node=2", script, tmp_path / "two", *names], check=True, timeout=200
    )
    alone = load_file(tmp_path / "one0")
    for rank in (0, 1):
        torch.testing.assert_close(load_file(tmp_path / f"two{rank}"), alone)
    assert not torch.allclose(alone["none"], alone["at4d"])


@pytest.mark.slow
def test_the_command_runs_under_torchrun(tmp_path):
    words = ["train", locate("sample", "impressions"), "--model", "naml", "--regularizer", "at4d"]
    words += ["--out", tmp_path / "m", "--device", "cpu", "--set", "max_epochs=1"]
    subprocess.run(
        [*TORCHRUN, "--nproc-per-node=2", "-m", "helpers", *words], check=True, timeout=600
    )
    assert (tmp_path / "m" / "prediction.txt").exists()
