subroutine dispatch(mode)
  integer :: mode
  select case (mode)
  case (1)
    !$omp master
    call send(1)
    !$omp end master
  case default
    !$omp taskyield
  end select
end subroutine
