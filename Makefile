PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: demo test lint

demo: $(VENV)/.installed
	$(BIN)/smt-suite align examples/news.en examples/news.ar --format words

test: $(VENV)/.tools-installed
	$(BIN)/pytest

lint: $(VENV)/.tools-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.tools-installed: $(VENV)/.installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
