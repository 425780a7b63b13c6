PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint toolchains

run: .venv/installed
	$(BIN)/python -m layers run --up-to lowering

test: lint toolchains
	$(BIN)/pytest -n auto
	$(BIN)/python -m layers run --up-to cpu --no-cache

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

toolchains: .venv/installed
	$(BIN)/layers toolchain install llvm-19 llvm-22 cuda-12

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev,cluster]'
	touch $@
