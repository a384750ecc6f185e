PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check
EXTRAS ?= test
KERNELS := $(shell find src/profdata/_kernels -name '*.py' -o -name '*.pxd')

.PHONY: build demo test lint fuzz bench bench-scaling clean

build: .venv/kernels-built

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(PIP) 'setuptools>=77' 'Cython>=3.1'
	$(BIN)/python setup.py --quiet build_ext --inplace
	$(PIP) --no-build-isolation --editable '.[$(EXTRAS)]'
	touch $@

.venv/kernels-built: .venv/installed $(KERNELS)
	$(BIN)/python setup.py --quiet build_ext --inplace
	touch $@

demo: build
	PATH="$(CURDIR)/$(BIN):$$PATH" sh examples/demo.sh

test: build
	$(BIN)/pytest --quiet --numprocesses=auto

lint: build
	$(PIP) --no-build-isolation --editable '.[lint]'
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# For example: make bench ARGS='coverage pgo --runs 9'
bench: build
	$(BIN)/python -m benchmarks.compare $(ARGS)

bench-scaling: build
	$(BIN)/python -m benchmarks.scaling $(ARGS)

# For example: make fuzz ARGS=instr-raw FUZZ_SECONDS=60
fuzz: build
	$(PIP) --no-build-isolation --editable '.[fuzz]'
	fuzz/run $(ARGS)

clean:
	rm -rf .venv build src/*.egg-info
	find src -name '*.so' -delete
