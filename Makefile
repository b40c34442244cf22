# Each target builds .venv first. `make PYTHON=PATH ...` names the interpreter for it.
VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin
READY := .venv/.ready
NBVAL := $(BIN)/pytest --nbval --nbval-current-env --nbval-sanitize-with tests/nbval.cfg notebooks/*.ipynb

export PATH := $(CURDIR)/$(BIN):$(PATH)
quick test test-full outputs: export CUDA_VISIBLE_DEVICES := -1
quick test test-full test-gpu: export NEWSREC_QUIET := 1

.PHONY: course lab quick test test-gpu test-full outputs

# Run every lesson into runs/.
course: $(READY)
	$(BIN)/newsrec run

# Serves the whole checkout, so that links from the lessons to docs/ and helpers/ open.
lab: $(READY)
	$(BIN)/jupyter lab --allow-root --LabApp.default_url=/lab/tree/notebooks

# Everything but running the lessons.
quick: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/pytest

# Also run the lessons, and compare with their stored outputs.
test: quick
	$(NBVAL)

# The CUDA tests, then every lesson on the card with its checks.
test-gpu: $(READY)
	$(BIN)/python -c "import sys, torch; torch.cuda.is_available() or sys.exit('torch sees no CUDA card. Lesson 00 says why.')"
	$(BIN)/pytest -m gpu
	$(BIN)/newsrec run -p device cuda

# Also the slow checks. Those on real data need NEWSREC_REAL_DATA (docs/data.md).
test-full: test
	$(BIN)/pytest -m slow

# Refresh the outputs stored in the lessons.
outputs: $(READY)
	$(BIN)/newsrec run --store

$(READY): requirements.txt pyproject.toml .python-version
	@$(PYTHON) -V | grep -qF 'Python $(VERSION).' || { echo 'The course needs Python $(VERSION). Name it, as in make PYTHON=PATH, or use environment.yml.'; exit 1; }
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip show -qq gensim || $(BIN)/python scripts/build_gensim.py
	$(BIN)/python -m pip install --requirement requirements.txt --editable .
	touch $@
