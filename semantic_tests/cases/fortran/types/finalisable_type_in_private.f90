module handles
  type handle
    integer :: id = 0
  contains
    final :: release
  end type
contains
  subroutine release(self)
    type(handle), intent(inout) :: self
    self%id = -1
  end subroutine
  subroutine work(id)
    integer :: id
    type(handle) :: own
    ! layers: facts = private(own) shared(id)
    !$omp parallel private(own)
    own%id = id
    !$omp end parallel
  end subroutine
end module
