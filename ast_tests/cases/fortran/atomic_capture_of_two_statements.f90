subroutine take(next, mine)
  integer :: next, mine
  !$omp atomic capture
  mine = next
  next = next + 1
  !$omp end atomic
  !$omp flush
end subroutine
