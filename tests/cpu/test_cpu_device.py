"""Lowered programs on the host device: faults in generated files, and kernels that cooperate."""

import pytest

from support import run_layers, write_files, write_script

SOURCE = """#include <stdio.h>
int main(void) {
  int out[64] = {0};
#pragma omp target teams distribute parallel for num_teams(2) num_threads(64) map(from: out)
  for (int i = 0; i < 64; i++) out[i] = 2016;
  printf("%d %d\\n", out[0], out[63]);
  return 0;
}
"""
# These replace the body of the kernel. Each right one leaves 2016, the sum of 0 to 63.
TREE = """__shared__ int sums[64]; unsigned t = threadIdx.x; sums[t] = t; SYNC;
  for (int half = 32; half; half /= 2) { if (t < half) sums[t] += sums[t + half]; SYNC; }
  OUT[t] = sums[0];"""
SHUFFLE = """__shared__ int warps[2]; int sum = threadIdx.x;
  for (int lanes = 16; lanes; lanes /= 2) sum += __shfl_xor_sync(~0u, sum, lanes);
  warps[threadIdx.x / 32] = sum; __syncthreads(); OUT[threadIdx.x] = warps[0] + warps[1];"""
GATHER = """__shared__ int sum; sum = 0; __syncthreads(); ADD; __syncthreads();
  OUT[threadIdx.x] = sum;"""
KERNELS = {
    "barrier": (TREE.replace("SYNC", "__syncthreads()"), None),
    "no_barrier": (TREE.replace("SYNC", ""), "cpu.wrong-output"),
    "shuffle": (SHUFFLE, None),
    "atomic": (GATHER.replace("ADD", "atomicAdd(&sum, (int)threadIdx.x)"), None),
    "race": (GATHER.replace("ADD", "sum += threadIdx.x"), "cpu.wrong-output"),
    "deadlock": ("if (threadIdx.x) __syncthreads(); else __syncwarp();", "cpu.crashed"),
    "not_cuda": ("omp_host_only();", "cpu.build-failed"),
}
COMPILER = """refc "$@" || exit
stem=$(basename "${@: -1}" .c)
[ -f "rex_lib_$stem.cu" ] || exit 0
python "$(dirname "$0")/edit.py" "$stem"
"""
EDIT = r"""import pathlib, re, sys
here, stem = pathlib.Path(__file__).parent, sys.argv[1]
host, device = pathlib.Path(f"rose_{stem}.c"), pathlib.Path(f"rex_lib_{stem}.cu")
if stem == "wrong_map":
    host.write_text(re.sub(r"(__arg_types\[\] = \{)34", r"\g<1>33", host.read_text()))
elif stem == "on_host":
    host.write_text((here / "on_host.c").read_text())
else:
    head = re.match(r"(?s).*?__global__[^{]*\{", device.read_text())[0]
    out = re.findall(r"\b_dev_out\w*", head)[-1]
    body = (here / f"{stem}.kernel").read_text().replace("OUT", f"((int *){out})")
    device.write_text(f"{head}\n{body}\n}}\n}}\n")
"""
EXPECTED = {name: code for name, (_, code) in KERNELS.items()}
EXPECTED |= {"wrong_map": "cpu.wrong-output", "on_host": "cpu.not-offloaded"}


@pytest.fixture(scope="module")
def codes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("device")
    write_files(folder, {f"{name}.c": SOURCE for name in EXPECTED} | {"edit.py": EDIT})
    write_files(folder, {f"{name}.expected": "2016 2016\n" for name in KERNELS})
    write_files(folder, {f"{name}.kernel": body for name, (body, _) in KERNELS.items()})
    compiler = write_script(folder / "edited-refc", COMPILER)
    ran = run_layers("run", ".", "--only", "cpu", "-j1", f"--compiler=rex:{compiler}", cwd=folder)
    cases = ran.layer("cpu")["cases"]
    return {case["id"]: [finding["code"] for finding in case["findings"]] for case in cases}


@pytest.mark.parametrize(("name", "code"), EXPECTED.items())
def test_generated_code(codes, name, code):
    assert codes[f"{name}.c"] == ([code] if code else [])


def test_refc_keeps_a_pointer_that_is_already_the_devices(tmp_path):
    source = """#include <omp.h>
int main(void) {
  int *buffer = omp_target_alloc(32, omp_get_default_device()), *seen = 0;
#pragma omp target data use_device_ptr(buffer)
  seen = buffer;
  return seen != buffer;
}
"""
    write_files(tmp_path, {"kept.c": source})
    ran = run_layers("run", ".", "--only", "cpu", cwd=tmp_path)
    assert ran.outcomes("cpu") == {"kept.c": "passed"}


def test_a_device_routine_needs_no_target_directive(tmp_path):
    source = "#include <omp.h>\nint main(void) { return !omp_target_alloc(8, 0); }\n"
    write_files(tmp_path, {"routine.c": source})
    ran = run_layers("run", ".", "--only", "cpu", cwd=tmp_path)
    assert ran.outcomes("cpu") == {"routine.c": "passed"}
