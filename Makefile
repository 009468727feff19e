PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
PYTEST := pytest -n 2 --dist loadfile -rfEs
TORCH := $(shell grep '^torch==' constraints.txt)

.PHONY: run test test-quick test-sequences coverage lint

run: .venv/ready
	$(BIN)/netattack

test: .venv/ready-dev
	$(BIN)/$(PYTEST)

test-quick: .venv/ready-dev
	$(BIN)/$(PYTEST) -m "not slow" --ignore tests/ui

test-sequences: .venv/ready-dev
	$(BIN)/$(PYTEST) --hypothesis-profile thorough -k runTest tests/ui

coverage: .venv/ready-dev
	$(BIN)/coverage erase
	$(BIN)/coverage run -m $(PYTEST)
	$(BIN)/coverage combine --quiet
	$(BIN)/coverage report

lint: .venv/ready-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/pyvenv.cfg: .python-version
	$(PYTHON) -m venv --clear .venv

# On Linux, torch's usual build brings several GB of CUDA libraries that we never use. The CPU build
# comes from pip's own sources if they have it, or else from PyTorch's, which uv knows.
# UMAP's first import and gensim's build take a minute each, so they run while the rest installs.
.venv/ready: .venv/pyvenv.cfg requirements.txt constraints.txt pyproject.toml
ifeq ($(shell uname -s),Linux)
	$(BIN)/pip install --no-deps $(TORCH)+cpu 2>/dev/null \
	|| { $(BIN)/pip install -c constraints.txt uv \
	&& $(BIN)/uv pip install --python $(BIN)/python --no-deps --torch-backend cpu $(TORCH); } \
	|| echo "torch's CPU build cannot be had, so the usual one is installed."
endif
	$(BIN)/pip install -c constraints.txt umap-learn
	{ $(BIN)/python -c "import umap" 2>/dev/null; $(BIN)/python scripts/install_gensim.py \
	|| echo "gensim could not be built. Everything works but its second opinion."; } & \
	$(BIN)/pip install -c constraints.txt -e . && wait
	touch $@

.venv/ready-dev: .venv/ready
	$(BIN)/pip install -c constraints.txt -e ".[dev]"
	touch $@
