program host
  integer :: calls
  calls = 0
  !$omp parallel
  call visit
  !$omp end parallel
contains
  subroutine visit
    !$omp atomic update
    calls = calls + 1
  end subroutine
end program
