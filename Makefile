PYTHON ?= python3
CORPUS ?= ../shared/corpus
OTHER_MODEL ?= out/other-model
BIN := .venv/bin

.PHONY: demo test lint bench container

demo: .venv/installed
	$(BIN)/python examples/demo.py

test: .venv/installed-dev
	$(BIN)/pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/hadolint Dockerfile

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.accuracy.pairs $(CORPUS)
	$(BIN)/python -m benchmarks.accuracy.verdicts $(CORPUS)/dev
	$(BIN)/python -m benchmarks.accuracy.mixed $(CORPUS)/dev
	$(BIN)/python -m benchmarks.accuracy.shortcuts $(CORPUS)/dev
	$(BIN)/python -m benchmarks.accuracy.field $(CORPUS)
	$(BIN)/python -m benchmarks.speed.throughput $(CORPUS)/dev

container: .venv/installed-dev $(OTHER_MODEL)/manifest.json
	$(BIN)/python -m benchmarks.container --corpus $(CORPUS) --other-model $(OTHER_MODEL) $(CONTAINER_OPTIONS)

out/other-model/manifest.json: | .venv/installed
	$(BIN)/verifier train $(CORPUS)/train/shijaku_toefl.jsonl.gz --texts 64 --out out/other-model

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install -r requirements-dev.txt
	touch $@
