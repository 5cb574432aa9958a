PYTHON ?= python3
BIN := .venv/bin

.PHONY: install compare test lint bench

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[planners,gym,cluster,dev]"
	touch $@

compare: install
	$(BIN)/botbench compare

test: install
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile $(TEST_OPTIONS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m pytest benchmarks --benchmark-columns=min,median,rounds --benchmark-sort=name
