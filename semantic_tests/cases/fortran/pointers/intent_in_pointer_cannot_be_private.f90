subroutine work(link)
  integer, pointer, intent(in) :: link
  !$omp parallel private(link) ! layers: error = intent
  call send(1)
  !$omp end parallel
end subroutine
