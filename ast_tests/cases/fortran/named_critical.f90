subroutine append(count)
  integer :: count
  !$omp critical (queue)
  count = count + 1
  !$omp end critical (queue)
end subroutine
