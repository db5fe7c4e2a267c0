PYTHON ?= python3
VENV ?= .venv

.PHONY: demo test lint

demo: $(VENV)/.ready
	$(VENV)/bin/bitextkit run examples/english examples/filipino -o out

test: $(VENV)/.ready-test
	$(VENV)/bin/pytest -q

lint: $(VENV)/.ready-lint
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

$(VENV)/.ready: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install -q -e .
	touch $@

$(VENV)/.ready-%: $(VENV)/.ready
	$(VENV)/bin/pip install -q -e ".[$*]"
	touch $@
