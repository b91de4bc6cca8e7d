PYTHON ?= python3
CORPUS ?= ../shared/corpus
BIN := .venv/bin

.PHONY: demo test lint bench

demo: .venv/installed
	$(BIN)/verifier fetch
	$(BIN)/python examples/demo.py

test: .venv/installed-dev
	$(BIN)/pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.accuracy $(CORPUS)/dev
	$(BIN)/python -m benchmarks.speed $(CORPUS)/dev

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install -r requirements-dev.txt
	touch $@
