PYTHON ?= python3
BIN := .venv/bin
CASE_FOLDERS := '(_tests|_equiv|_bench)/cases/'

# C++ and Fortran cases, the CMake module, the browser that reads reports, and the RISC-V rig.
TEST_PACKAGES := g++ gfortran cmake chromium \
	qemu-user gcc-riscv64-linux-gnu libc6-dev-riscv64-cross
REMOTE_PACKAGES := openssh-server openssh-client slurmctld slurmd slurm-client munge iproute2

STOCK_COMPILERS := gcc gcc:gcc-15 clang:clang-19 clang:clang-22 clang:clang-23 flang

.PHONY: run test test-all test-stack test-install test-remote lint test-packages test-toolchains
.PHONY: bytecode

run: bytecode
	$(BIN)/python -m layers run --up-to lowering

# The first and last steps overlap downloads with work.
# Many tests wait on purpose, hence a third worker.
test:
	$(MAKE) -j2 --output-sync test-toolchains lint bytecode
	$(BIN)/pytest -n 3
	$(MAKE) -j2 --output-sync test-stack test-install

test-all: test
	$(BIN)/layers toolchain install gcc-15 llvm-23
	$(BIN)/pytest -n 2 -m slow
	set -e; for compiler in $(STOCK_COMPILERS); do $(BIN)/layers run --compiler $$compiler; done

# The second line fails if refc declines a shipped case that is not C++ or Fortran.
test-stack:
	$(BIN)/python -m layers run --up-to cpu --no-cache --json .venv/stack.json
	@! grep -B1 '"outcome": "unsupported"' .venv/stack.json | grep '"id"' | grep -viE '\.(cpp|f|f90)"'

test-install:
	tools/check-install

# Needs root. Debian's packages register services, so use a container or a throwaway machine.
test-remote: .venv/installed-dev
	tools/install-packages g++ $(REMOTE_PACKAGES)
	$(BIN)/layers toolchain install llvm-19
	tools/with-own-loopback $(BIN)/pytest -m remote

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-packages:
	tools/install-packages $(TEST_PACKAGES)

test-toolchains: test-packages .venv/installed-dev
	$(BIN)/layers toolchain install llvm-19 llvm-22 flang-22 cuda-12

# Under PYTHONDONTWRITEBYTECODE, every start would otherwise compile the project again.
bytecode: .venv/installed
	$(BIN)/python -m compileall -q -x $(CASE_FOLDERS) layers *_tests cpu_equiv gpu_bench tools/refc

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev,cluster]'
	touch $@
