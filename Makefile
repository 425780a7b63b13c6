PYTHON ?= python3
BIN := .venv/bin

# C++ and Fortran cases, the browser that reads the HTML report, and the RISC-V rig.
TEST_PACKAGES := g++ gfortran chromium qemu-user gcc-riscv64-linux-gnu libc6-dev-riscv64-cross
REMOTE_PACKAGES := openssh-server openssh-client slurmctld slurmd slurm-client munge iproute2

.PHONY: run test test-remote lint test-tools

run: .venv/installed
	$(BIN)/python -m layers run --up-to lowering

test: lint test-tools
	$(BIN)/pytest -n auto
	$(BIN)/python -m layers run --up-to cpu --no-cache --json .venv/stack.json
	@! grep -m1 -B1 '"outcome": "unsupported"' .venv/stack.json  # refc declines no shipped case.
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

test-tools: .venv/installed
	tools/install-packages $(TEST_PACKAGES)
	$(BIN)/layers toolchain install llvm-19 llvm-22 cuda-12

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev,cluster]'
	touch $@
