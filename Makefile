PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: run test lint doc bench clean

run: $(VENV)/has-base
	$(BIN)/glife 3 boards/glider.txt

test: $(VENV)/has-test
	$(BIN)/python -m pytest -n auto

lint: $(VENV)/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

# glife imports its public names on first use, and pdoc sees only those that are loaded.
doc: $(VENV)/has-dev
	$(BIN)/python -c "from glife import *; from pdoc.__main__ import cli; cli()" \
		--output-directory build/doc glife glife.measures glife.stripes
	grep -q 'id="Game.tick"' build/doc/glife.html

bench: $(VENV)/has-dev
	$(BIN)/python -m benchmarks $(ARGS)

clean:
	rm -rf $(VENV) build dist .*_cache

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# has-test and has-dev install the extras of those names; has-base installs none.
$(VENV)/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".$(if $(filter base,$*),,[$*])"
	touch $@
