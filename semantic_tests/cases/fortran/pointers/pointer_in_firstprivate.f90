subroutine follow(cells)
  integer, target :: cells(4)
  integer, pointer :: link
  link => cells(2)
  ! layers: facts = firstprivate(link)
  !$omp parallel firstprivate(link)
  call send(link)
  !$omp end parallel
end subroutine
