PYTHON ?= python3
VENV ?= .venv
LOWEST ?= $(VENV)/lowest

.PHONY: demo test test-lowest lint

demo: $(VENV)/.ready
	$(VENV)/bin/bitextkit run examples/english examples/filipino -o out

test: $(VENV)/.ready-test
	$(VENV)/bin/pytest -q

# The tests again, with the lowest version of each dependency that pyproject.toml allows.
test-lowest:
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/pip install -q uv
	$(LOWEST)/bin/uv pip install -q --python $(LOWEST) --resolution lowest-direct -e ".[test]"
	NUMBA_CACHE_DIR=$(abspath $(LOWEST))/numba $(LOWEST)/bin/pytest -q

lint: $(VENV)/.ready-lint
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports
	npm ci --silent --prefix .ci/eslint
	.ci/eslint/node_modules/.bin/eslint -c .ci/eslint/eslint.config.mjs src

$(VENV)/.ready: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install -q -e .
	touch $@

$(VENV)/.ready-%: $(VENV)/.ready
	$(VENV)/bin/pip install -q -e ".[$*]"
	touch $@
