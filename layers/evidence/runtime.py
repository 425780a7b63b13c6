"""Where the calls of LLVM's OpenMP runtime take the arguments that every reader needs."""

FORKS = ("__kmpc_fork_call", "__kmpc_fork_teams")
# The position of the count of dependences, which their list follows.
DEPENDENCE_COUNTS = {
    "__kmpc_omp_task_with_deps": 3,
    "__kmpc_omp_wait_deps": 2,
    "__kmpc_omp_taskwait_deps_51": 2,
}
