"""The probe holds the offloading thread on one core, and starves no other."""

import os

import pytest

PROGRAM = r"""#define _GNU_SOURCE
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>
static int count_cores(void) {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  syscall(SYS_sched_getaffinity, 0, sizeof cores, &cores);
  return CPU_COUNT(&cores);
}
static void *run(void *count) { return *(int *)count = count_cores(), NULL; }
int main(void) {
  int x = 0, worker = 0, plain = 0;
#pragma omp target map(tofrom : x)
  x = 1;
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num()) worker = count_cores();
  pthread_t thread;
  pthread_create(&thread, NULL, run, &plain);
  pthread_join(thread, NULL);
  printf("first %d, worker %d, plain %d, told %d\n", count_cores(), worker, plain,
         omp_get_num_procs());
}
"""


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core can't be told from all")
def test_only_the_offloading_thread_is_pinned(project):
    cores = os.sched_getaffinity(0)
    expected = f"first 1, worker {len(cores)}, plain {len(cores)}, told {len(cores)}"
    files = {"cores.c": PROGRAM, "right.py": f"print('{expected}')"}
    top = f'sources = ["cores.c"]\nenv.LAYERS_CORE = "{max(cores)}"'
    project.add("cores", "[output]\nreference = 'right.py'", timing="", top=top, files=files)
    assert project.measure("cores")["findings"] == []
