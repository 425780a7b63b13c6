! Each private copy of a finalisable type is finalised at the end of the region.
module handles
  implicit none
  integer :: closed = 0
  type :: handle
    integer :: weight = 0
  contains
    final :: close_handle
  end type
contains
  subroutine close_handle(item)
    type(handle), intent(inout) :: item
    !$omp atomic
    closed = closed + item%weight
  end subroutine
end module

program main
  use handles
  implicit none
  type(handle) :: item
  !$omp parallel num_threads(3) private(item)
  item%weight = 5
  !$omp end parallel
  print '(i0)', closed
end program
