subroutine broadcast
  integer :: choice
  !$omp parallel private(choice)
  !$omp single
  choice = 4
  !$omp end single copyprivate(choice)
  call send(choice)
  !$omp end parallel
end subroutine
