! A finalisable local of a procedure that a region calls is finalised once in each thread.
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
  subroutine borrow(weight)
    integer, intent(in) :: weight
    type(handle) :: item
    item%weight = weight
  end subroutine
end module

program main
  use omp_lib
  use handles
  implicit none
  !$omp parallel num_threads(3)
  call borrow(10**omp_get_thread_num())
  !$omp end parallel
  print '(i0)', closed
end program
