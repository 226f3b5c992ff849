# Each target sets up what it needs in .venv. To choose the interpreter: make demo PYTHON=python3.11
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/plain
	$(BIN)/nnes demo

# One worker for each core, so each keeps to one thread.
test: .venv/dev
	@sh .ci/chromium
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 POLARS_MAX_THREADS=1 $(BIN)/pytest -q -n auto

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/plain: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev]"
	@touch $@ .venv/plain
