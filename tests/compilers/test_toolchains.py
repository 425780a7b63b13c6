"""Installing and finding toolchains. A script stands in for apt-get, and serves tiny packages."""

import os
import subprocess

import pytest

from layers.toolchains.llvm import find_llvm, find_llvm_tool, read_prefix
from layers.toolchains.opinions import list_second_opinions
from support import run_layers, write_files, write_script

PREFIX = "usr/lib/llvm-19"
PACKAGES = {
    "libclang-rt-19-dev": {f"{PREFIX}/lib/clang/19/lib/linux/libclang_rt.tsan-x86_64.a": "tsan"},
    "llvm-19-tools": {f"{PREFIX}/bin/FileCheck": "new", f"{PREFIX}/bin/clang": "another clang"},
}


@pytest.fixture
def released_install(tmp_path):
    """An LLVM as the first release left it, and the environment that serves what it lacks."""
    root = tmp_path / "toolchains" / "llvm-19"
    write_files(root / PREFIX, {"bin/clang": "in use", "lib/clang/19/include/omp.h": ""})
    for name, files in PACKAGES.items():
        control = f"Package: {name}\nVersion: 1\nArchitecture: all\nMaintainer: -\nDescription: -\n"
        write_files(tmp_path / name, {"DEBIAN/control": control, **files})
        subprocess.run(["dpkg-deb", "-b", tmp_path / name], check=True, capture_output=True)
    (tmp_path / "bin").mkdir()
    serve = f'echo "$*" >> {tmp_path}/calls; for p in "${{@:2}}"; do cp {tmp_path}/$p.deb .; done'
    write_script(tmp_path / "bin" / "apt-get", serve)
    path = f"{tmp_path / 'bin'}:{os.environ['PATH']}"
    return root / PREFIX, {"LAYERS_TOOLCHAIN_DIR": str(root.parent), "PATH": path}


def toolchain(folder, env, *arguments):
    return run_layers("toolchain", *arguments, cwd=folder, env=env, report=False)


def test_installing_again_adds_what_is_missing_and_replaces_nothing(tmp_path, released_install):
    prefix, env = released_install
    for _ in range(2):
        assert toolchain(tmp_path, env, "install", "llvm-19").status == 0
    assert (prefix / "bin" / "clang").read_text() == "in use"
    assert read_prefix(prefix).find_tool("FileCheck") and read_prefix(prefix).has_sanitizer("tsan")
    assert (tmp_path / "calls").read_text() == "download libclang-rt-19-dev llvm-19-tools\n"


def test_a_failed_download_leaves_the_install_as_it_was(tmp_path, released_install):
    prefix, env = released_install
    write_script(tmp_path / "bin" / "apt-get", "echo 'E: no route' >&2; exit 100")
    ran = toolchain(tmp_path, env, "install", "llvm-19")
    assert ran.status == 3 and "no route" in ran.err
    assert [file.name for file in (prefix / "bin").iterdir()] == ["clang"]


def test_a_misspelled_or_absent_toolchain_is_explained(tmp_path):
    env = {"LAYERS_TOOLCHAIN_DIR": str(tmp_path)}
    assert "did you mean 'gcc-15'" in toolchain(tmp_path, env, "install", "gcc15").err
    assert "layers toolchain install gcc-99" in toolchain(tmp_path, env, "path", "gcc-99").err
    write_files(tmp_path, {"gcc-99/bin/gcc": "half installed", "x.txt": "#pragma omp barrier\n"})
    ran = run_layers("run", "x.txt", "--compiler", "gcc:gcc-99", cwd=tmp_path, env=env)
    assert ran.status == 3 and "layers toolchain install gcc-99" in ran.out + ran.err


def test_runtimes_are_found_in_lib64(tmp_path):
    names = ("bin/clang", "lib/clang/20/include/omp.h", "lib64/libomp.so", "lib64/libomptarget.so")
    write_files(tmp_path, dict.fromkeys(names, ""))
    assert find_llvm(str(tmp_path)).find_library("libomp.so").parent.name == "lib64"


def test_each_language_has_second_opinions_of_two_families():
    votes = {key: {c.vote for c in list_second_opinions(key)} for key in ("c", "c++", "fortran")}
    assert votes == {"c": {"clang", "gcc"}, "c++": {"clang", "gcc"}, "fortran": {"flang", "gcc"}}
    devices = {c.name: set(c.build.devices) for c in list_second_opinions("c")}
    assert devices["clang-19"] == {"host"} and devices["gcc-12"] == set()
    assert find_llvm_tool("FileCheck").argv[0].endswith("/FileCheck")
