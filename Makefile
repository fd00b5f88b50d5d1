# Every target sets up what it needs in $(VENV), and recompiles only what has changed. `make help` lists them.

PYTHON ?= python3
# The interpreter for the benchmark peers that have no wheels for Python 3.15. If it is missing, they are skipped.
PYTHON_314 ?= python3.14
VENV ?= .venv
# With `oldest`, each dependency of the package and of its build is pinned to its lower bound in pyproject.toml.
RESOLUTION = latest
# More arguments for pytest, as in `make test ARGS="-k wilcoxon"`, and the benchmark files to run.
ARGS ?=
BENCHES ?= benches

BIN = $(VENV)/bin
BUILD = build/$(subst .,,$(notdir $(VENV)))
PIP = $(BIN)/python -m pip --disable-pip-version-check --quiet
# The constraints pin NumPy and SciPy, so that their versions do not depend on the order in which targets run.
INSTALL = $(PIP) install --constraint $(VENV)/constraints.txt
# benches/peer_process.py and tests/installed/test_numba_example.py find these two relative to sys.prefix.
NUMBA_PACKAGES = $(VENV)/numba-packages
VENV_314 = $(VENV)/py314
COMPILE = $(PIP) install --no-deps --no-build-isolation
PYTEST = -m pytest --quiet -p no:benchmark --numprocesses=auto --maxprocesses=4 --dist=worksteal $(ARGS)
# Checks of each temporary's scope and each `this` make the vector code five times slower to compile. Null pointers and
# overruns of the stack and the heap are still caught, by the address sanitizer.
SANITIZE_FLAGS = -O1 -g1 -fno-sanitize-recover=all -fno-sanitize-address-use-after-scope -fno-sanitize=vptr,null,object-size
# Folders are listed too, so that deleting a file counts as a change.
SOURCES := pyproject.toml meson.build meson.options $(shell find src _ext -name __pycache__ -prune -o -print)

export PATH := $(abspath $(BIN)):$(PATH)

# Prints a Python expression over the tables of pyproject.toml, one item to a line.
from_pyproject = $(BIN)/python -c 'import tomllib; t = tomllib.load(open("pyproject.toml", "rb")); print(*$(1), sep="\n")'

# Python code that exits with an error on an unsupported interpreter. The argument is the remedy.
check_version = import sys; sys.exit(sys.version_info < (3, 15) and "statkern needs Python 3.15 or later: $(1)")

# Installs a dependency group in the Python 3.14 environment, if there is one.
install_group_314 = if test -x $(VENV_314)/bin/python; then $(PIP) --python $(VENV_314) install --group $(1); \
  else echo "$(PYTHON_314) was not found, so the benchmarks skip the group $(1). Set PYTHON_314 to include it."; fi

.PHONY: help install demo test lint sanitize wheel test-git test-oldest test-python peers bench bench-quick bench-save clean
.PHONY: py314-environment
.NOTPARALLEL:

help:
	@sed -n 's/^\([a-z-]*\):.*## /\1:/p' Makefile | awk -F: '{ printf "make %-12s %s\n", $$1, $$2 }'

install: $(VENV)/statkern.done ## build statkern and install it in the virtual environment

demo: install $(VENV)/cli.done ## compare three models on a made-up table of a million users
	$(BIN)/python examples/demo.py build/demo.csv
	$(BIN)/statkern compare build/demo.csv

test: install $(VENV)/test.done $(VENV)/numba.done ## run the tests
	$(BIN)/python $(PYTEST)

lint: $(VENV)/lint.done ## check style, types and the layers
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/cython-lint $(shell find _ext examples benches -name '*.pyx' -o -name '*.pxd' -o -name '*.pxi')
	$(BIN)/mypy
	PYTHONPATH=src $(BIN)/python -B $(BIN)/lint-imports

# The interpreter is not built with the sanitizer, so its runtime is preloaded, and so is the C++ library, whose
# exceptions it intercepts. With --capture=sys a report outlives the process that it stops.
sanitize: install $(BUILD)-sanitize/statkern.done $(VENV)/test.done $(VENV)/numba.done ## run the tests with bounds checks and sanitizers (Linux, GCC)
	LD_PRELOAD="$$($(CXX) -print-file-name=libasan.so) $$($(CXX) -print-file-name=libstdc++.so)" \
	ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:malloc_context_size=0:quarantine_size_mb=32 \
	UBSAN_OPTIONS=print_stacktrace=1 PYTHONPATH="$(abspath $(BUILD)-sanitize/site)" \
	$(BIN)/python $(PYTEST) --capture=sys

wheel: $(VENV)/lint.done ## build dist/ from the last commit, and check the wheel in a new environment
	rm -rf dist build/sdist
	$(BIN)/python -m build --sdist --no-isolation --quiet
	mkdir -p build/sdist && tar -xzf dist/*.tar.gz --strip-components=1 -C build/sdist
	$(BIN)/python -m build --wheel --no-isolation --quiet -Cbuild-dir=build/wheel --outdir dist build/sdist
	bash tests/installed/check.sh $(BIN)/python "$(CURDIR)"/dist/*.whl

test-git: $(VENV)/build.done ## check `pip install` of the last commit from a git URL, in a new environment
	bash tests/installed/check.sh $(BIN)/python "git+file://$(CURDIR)"

test-oldest: ## build and test with the oldest dependencies that pyproject.toml admits
	$(MAKE) test VENV=$(VENV)-oldest RESOLUTION=oldest

test-python: ## run the tests on the Python that PYTHON names, in an environment of its own
	$(MAKE) test VENV=.venv-$$($(PYTHON) -c 'import platform; print(platform.python_version())')

peers: $(VENV)/test.done py314-environment ## add PyTorch, JAX and ONNX Runtime to the benchmarks (a large download)
	$(INSTALL) --group peers
	$(call install_group_314,peers-py314)

bench: install $(VENV)/bench.done $(VENV)/numba.done py314-environment ## time statkern beside its peers, and print one table of ratios
	$(call install_group_314,bench-py314)
	$(BIN)/python -m pytest --quiet --benchmark-quiet $(BENCHES) $(ARGS)

bench-quick: ## the same for a few cases of each family, in under five minutes
	$(MAKE) bench ARGS="-m quick $(ARGS)"

bench-save: ## the same for BENCHES, merged into benches/results.json and docs/benchmarks.md
	$(MAKE) bench ARGS="--save=benches/results.json $(ARGS)"
	$(BIN)/python benches/publish.py

clean: ## remove the builds and the virtual environments
	rm -rf build dist .venv .venv-*

py314-environment: $(VENV)/build.done
	if ! test -x $(VENV_314)/bin/python && $(PYTHON_314) -c '' 2>/dev/null; then $(PYTHON_314) -m venv --without-pip $(VENV_314); fi

$(VENV)/build.done: pyproject.toml
	test -x $(BIN)/pip || { $(PYTHON) -c '$(call check_version,set PYTHON)' && $(PYTHON) -m venv $(VENV); }
	$(BIN)/python -c '$(call check_version,run make clean)'
	$(call from_pyproject,t["build-system"]["requires"] + t["project"]["dependencies"]) > $(VENV)/build.txt
	$(call from_pyproject,t["project"]["optional-dependencies"]["cli"]) > $(VENV)/cli.txt
	$(call from_pyproject,sum(t["project"]["optional-dependencies"].values(), t["project"]["dependencies"])) > $(VENV)/extras.txt
ifeq ($(RESOLUTION),oldest)
	sed 's/\[.*\]//; s/>=/==/' $(VENV)/build.txt $(VENV)/extras.txt > $(VENV)/constraints.txt
else
	: > $(VENV)/constraints.txt
endif
	$(INSTALL) --upgrade ninja 'patchelf; sys_platform == "linux"' -r $(VENV)/build.txt
	$(PIP) freeze | grep -E '^(numpy|scipy)==' >> $(VENV)/constraints.txt
	touch $@

$(VENV)/cli.done: $(VENV)/build.done
	$(INSTALL) -r $(VENV)/cli.txt
	touch $@

$(VENV)/test.done: $(VENV)/build.done
	$(INSTALL) -r $(VENV)/extras.txt --group test
	touch $@

$(VENV)/numba.done: $(VENV)/build.done
	rm -rf $(NUMBA_PACKAGES)
	$(PIP) install --no-warn-conflicts --target $(NUMBA_PACKAGES) --group numba
	touch $@

$(VENV)/lint.done $(VENV)/bench.done: $(VENV)/%.done: $(VENV)/test.done
	$(INSTALL) --group $*
	touch $@

$(VENV)/statkern.done: $(VENV)/build.done $(SOURCES)
	@echo "Compiling statkern. The first build takes a few minutes."
	mkdir -p build
	$(COMPILE) -Cbuild-dir=$(BUILD) .
	touch $@

$(BUILD)-sanitize/statkern.done: $(VENV)/build.done $(SOURCES)
	mkdir -p $(@D)
	$(COMPILE) --upgrade --target $(@D)/site -Cbuild-dir=$(@D)/meson -Csetup-args=-Dboundscheck=true \
	  -Csetup-args=-Db_sanitize=address,undefined -Csetup-args=-Db_lundef=false -Csetup-args=-Dbuildtype=plain \
	  -Csetup-args=-Dcpp_args="$(SANITIZE_FLAGS)" .
	touch $@
