subroutine outer
  integer :: level
  level = 1
  call inner
contains
  subroutine inner
    integer :: copy
    ! layers: facts = shared(level) private(copy)
    !$omp parallel private(copy)
    copy = level
    call send(copy)
    !$omp end parallel
  end subroutine
end subroutine
