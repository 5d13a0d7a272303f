PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: run test lint doc bench clean

run: $(VENV)/has-base
	$(BIN)/glife 3 boards/glider.txt

test: $(VENV)/has-test
	$(BIN)/python -m pytest

lint: $(VENV)/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

doc: $(VENV)/has-dev
	$(BIN)/pdoc --output-directory build/doc glife glife.measures glife.stripes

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
