PYTHON ?= python3
BIN := .venv/bin

# C++ and Fortran cases, the browser that reads the HTML report, and the RISC-V rig.
TEST_PACKAGES := g++ gfortran chromium qemu-user gcc-riscv64-linux-gnu libc6-dev-riscv64-cross
REMOTE_PACKAGES := openssh-server openssh-client slurmctld slurmd slurm-client munge iproute2

.PHONY: run test test-stack test-install test-remote lint test-packages test-toolchains bytecode

run: bytecode
	$(BIN)/python -m layers run --up-to lowering

# The first and last steps overlap downloads with work.
# Many tests wait on purpose, hence a third worker.
test:
	$(MAKE) -j2 --output-sync test-toolchains lint bytecode
	$(BIN)/pytest -n 3
	$(MAKE) -j2 --output-sync test-stack test-install

test-stack:
	$(BIN)/python -m layers run --up-to cpu --no-cache --json .venv/stack.json
	@! grep -m1 -B1 '"outcome": "unsupported"' .venv/stack.json  # refc declines no shipped case.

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
	$(BIN)/python -m compileall -q -x /cases/ layers *_tests cpu_equiv gpu_bench tools/refc

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev,cluster]'
	touch $@
