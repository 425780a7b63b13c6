module random
  integer :: seed
  !$omp threadprivate(seed)
contains
  subroutine advance
    !$omp parallel copyin(seed)
    seed = seed + 1
    !$omp end parallel
  end subroutine
end module
