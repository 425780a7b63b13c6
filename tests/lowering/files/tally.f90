subroutine tally(a, n)
  integer :: n, i, a(n)
  !$omp parallel num_threads(3)
  !$omp do schedule(static, 2)
  do i = 1, n
    a(i) = i
  end do
  !$omp end do nowait
  !$omp single
  a(1) = 0
  !$omp end single
  !$omp atomic
  a(2) = a(2) + 1
  !$omp end parallel
end subroutine
