! A module's procedure may hold a loop that binds to its caller's team.
module work
  use omp_lib
  implicit none
  integer :: owners(6)
contains
  subroutine share_out()
    integer :: i
    !$omp do schedule(static, 2)
    do i = 1, 6
      owners(i) = omp_get_thread_num()
    end do
  end subroutine
end module

program main
  use work
  implicit none
  !$omp parallel num_threads(3)
  call share_out()
  !$omp end parallel
  print '(*(i0, :, 1x))', owners
end program
