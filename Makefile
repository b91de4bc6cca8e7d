PYTHON ?= python3
CORPUS ?= ../shared/corpus
OTHER_MODEL ?= out/other-model
BIN := .venv/bin
TORCH_CPU_INDEX ?= https://download.pytorch.org/whl/cpu
INSTALL_CPU_TORCH = $(BIN)/pip install --no-deps $(shell grep ^torch== requirements.txt)+cpu

.PHONY: demo serve test lint bench container

demo: .venv/installed
	$(BIN)/python examples/demo.py

serve: .venv/installed
	$(BIN)/verifier serve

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
	$(BIN)/python -m benchmarks.speed.single $(CORPUS)/dev
	$(BIN)/python -m benchmarks.speed.commands $(CORPUS) --long-words 20000
	$(BIN)/python -m benchmarks.speed.server $(CORPUS)/dev --only speed
	$(BIN)/python -m benchmarks.speed.host $(CORPUS)/dev

container: .venv/installed-dev $(OTHER_MODEL)/manifest.json
	$(BIN)/python -m benchmarks.container --corpus $(CORPUS) --other-model $(OTHER_MODEL) $(CONTAINER_OPTIONS)

out/other-model/manifest.json: | .venv/installed
	$(BIN)/verifier train $(CORPUS)/train/shijaku_toefl.jsonl.gz --texts 64 --out out/other-model

# On Linux, PyPI's PyTorch brings about 3 GB of CUDA libraries. A machine without a GPU takes the CPU build,
# from wherever pip already looks or else from PyTorch's index, and PyPI's only if neither has it.
.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	@if [ "$$(uname -s)" = Linux ] && ! nvidia-smi -L >/dev/null 2>&1; then \
		$(INSTALL_CPU_TORCH) 2>/dev/null \
		|| $(INSTALL_CPU_TORCH) --index-url $(TORCH_CPU_INDEX) --retries 1 --timeout 10 \
		|| echo "The CPU build of PyTorch cannot be had, so PyPI's larger build takes its place."; \
	fi
	$(BIN)/pip install -r requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install -r requirements-dev.txt
	touch $@
