subroutine work(n)
  integer :: n
  block
    integer :: local
    local = n
    !$omp task firstprivate(local)
    call send(local)
    !$omp end task
  end block
  !$omp taskwait
end subroutine
