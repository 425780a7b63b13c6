subroutine work
  integer :: x
  !$omp parallel private(/absent/) ! layers: error = absent|common block
  x = 1
  !$omp end parallel
end subroutine
