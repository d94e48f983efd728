PYTHON ?= python3
PORT ?= 8080
BIN := .venv/bin
# Through the environment, so that the shell never interprets an address.
export STOCKTAKE_RUN_SITE := $(value SITE)
unexport SITE

.PHONY: run airflow quick test lint install pins

run: install  ## Run a site's DAG in Airflow and print rows: the demo shop, or SITE=address or site file
	@$(BIN)/python -m stocktake_airflow run "$$STOCKTAKE_RUN_SITE"

airflow: install  ## Airflow's UI, on loopback
	@$(BIN)/python -m stocktake_airflow ui --port $(PORT)

quick: install  ## Lint, and the tests that take under a minute
	$(BIN)/ruff check --quiet .
	$(BIN)/pytest -n 2 --dist loadgroup -q -m "not slow" $(PYTEST_FLAGS)

test: install lint
	$(BIN)/pytest -n 2 --dist loadgroup $(PYTEST_FLAGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed
	@scripts/find-chromium $(BIN)

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed; set PYTHON=")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	test -x $(BIN)/uv || $(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -r requirements.txt -e .
	touch $@

pins:  ## Pin requirements.txt again from pyproject.toml
	$(BIN)/uv pip compile --quiet --no-header --no-annotate --universal --python-version 3.11 \
		$(addprefix --extra ,celery s3 train bench dev) pyproject.toml -o requirements.txt
