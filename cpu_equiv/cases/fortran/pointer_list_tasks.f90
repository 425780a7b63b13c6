! Each task captures the node that a pointer was at.
program main
  implicit none
  type :: node
    integer :: value
    type(node), pointer :: next => null()
  end type
  type(node), target :: nodes(4)
  type(node), pointer :: cursor
  integer :: i
  do i = 1, 4
    nodes(i)%value = i
    if (i < 4) nodes(i)%next => nodes(i + 1)
  end do
  !$omp parallel private(cursor)
  !$omp single
  cursor => nodes(1)
  do while (associated(cursor))
    !$omp task firstprivate(cursor)
    cursor%value = cursor%value**2
    !$omp end task
    cursor => cursor%next
  end do
  !$omp end single
  !$omp end parallel
  print '(*(i0, :, 1x))', nodes%value
end program
