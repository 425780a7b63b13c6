subroutine post
  integer, allocatable :: message(:)
  message = [1, 2, 3]
  ! layers: facts = firstprivate(message)
  !$omp task
  call send(message(1))
  !$omp end task
end subroutine
