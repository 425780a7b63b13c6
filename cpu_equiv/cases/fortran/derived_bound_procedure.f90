! A region may call a type-bound procedure of a shared polymorphic object.
module shapes
  implicit none
  type :: shape
  contains
    procedure :: area => no_area
  end type
  type, extends(shape) :: square
    integer :: side
  contains
    procedure :: area => square_area
  end type
contains
  integer function no_area(self)
    class(shape), intent(in) :: self
    no_area = 0
  end function
  integer function square_area(self)
    class(square), intent(in) :: self
    square_area = self%side**2
  end function
end module

program main
  use shapes
  implicit none
  class(shape), allocatable :: item
  integer :: total, i
  allocate(item, source=square(3))
  total = 0
  !$omp parallel do reduction(+: total)
  do i = 1, 4
    total = total + i * item%area()
  end do
  print '(i0)', total
end program
