subroutine sum_rows(table, sums)
  real :: table(2, 8), sums(2)
  integer :: j
  !$omp do simd reduction(+: sums) safelen(4)
  do j = 1, 8
    sums = sums + table(:, j)
  end do
  !$omp end do simd
end subroutine
