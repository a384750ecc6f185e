PYTHON ?= python3
BIN := .venv/bin
QUIETLY := --quiet --disable-pip-version-check
PIP := $(BIN)/pip install $(QUIETLY)
KERNELS := $(wildcard $(foreach folder,_native */kernels,src/profdata/$(folder)/*.py src/profdata/$(folder)/*.pxd))
KERNEL_PACKAGES := $(subst /,.,$(patsubst src/%/,%,$(sort $(dir $(KERNELS)))))

.PHONY: build demo test lint wheels docs fuzz installed bench bench-scaling bench-cluster clean

# Python may be told not to write bytecode itself, and would then compile at every start.
build: .venv/built
	$(BIN)/python -m compileall -q src

# Installing is slower than compiling what changed, so it waits for a change to pyproject.toml.
.venv/built: pyproject.toml scripts/write_stubs.py $(KERNELS)
	$(if $(filter pyproject.toml,$?),$(INSTALL),$(BIN)/python setup.py --quiet build_ext --inplace)
	$(BIN)/python scripts/write_stubs.py
	touch $@

define INSTALL
$(PYTHON) -m venv .venv
$(PIP) 'pip>=25.2' 'setuptools>=77' 'Cython>=3.1'
$(PIP) --no-build-isolation --editable .
endef

# The packages of one extra. Asking pip for '.[extra]' would build the project again.
.venv/extra-%: pyproject.toml | .venv/built
	$(BIN)/python -c 'import sys, tomllib; project = tomllib.load(sys.stdin.buffer)["project"]; \
	print(*project["optional-dependencies"]["$*"], sep="\n")' < $< > $@.txt
	$(PIP) --requirement $@.txt
	mv $@.txt $@

demo: build
	PATH="$(CURDIR)/$(BIN):$$PATH" scripts/demo

# For example: make test ARGS='tests/sample -x'
test: build .venv/extra-test
	$(BIN)/pytest --quiet --numprocesses=auto $(ARGS)

lint: build .venv/extra-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/stubtest --mypy-config-file=pyproject.toml --concise $(KERNEL_PACKAGES) \
		--allowlist=typings/stubtest-allowlist.txt --ignore-unused-allowlist
	$(BIN)/lint-imports

# For example: make wheels ARGS='linux-x86_64 macos-arm64'
wheels: .venv/extra-wheels
	$(BIN)/python scripts/build_wheels.py $(ARGS)

# The benchmarks time a wheel in an environment of its own. In .venv, the packages of the tests
# have hooks that add 6 ms to every start of Python.
installed: build
	rm -rf build/installed build/lib.*
	$(PYTHON) -m venv --without-pip build/installed
	$(BIN)/pip wheel $(QUIETLY) --no-build-isolation --no-deps --wheel-dir=build/installed .
	$(BIN)/pip --python build/installed/bin/python install $(QUIETLY) build/installed/*.whl

# For example: make bench ARGS='coverage pgo --runs 9'
bench: installed
	$(BIN)/python -m benchmarks.compare $(ARGS)

bench-scaling: installed
	$(BIN)/python -m benchmarks.scaling $(ARGS)

bench-cluster: build .venv/extra-cluster
	$(BIN)/python -m benchmarks.cluster $(ARGS)

docs: build
	$(BIN)/python scripts/write_reference.py

# For example: make fuzz ARGS=instr-raw FUZZ_SECONDS=60
fuzz: build .venv/extra-fuzz
	fuzz/run $(ARGS)

clean:
	rm -rf .venv build src/*.egg-info
	find src \( -name '*.so' -o -name '*.pyi' \) -delete
