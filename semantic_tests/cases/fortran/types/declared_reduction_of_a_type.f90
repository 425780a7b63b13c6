subroutine gather(out)
  type pair
    integer :: low = 0, high = 0
  end type
  !$omp declare reduction(join: pair: omp_out%low = omp_out%low + omp_in%low)
  type(pair) :: both
  integer :: out
  ! layers: facts = reduction(both)
  !$omp parallel reduction(join: both)
  both%low = both%low + 1
  !$omp end parallel
  out = both%low
end subroutine
