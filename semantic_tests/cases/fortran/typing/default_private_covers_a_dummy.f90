subroutine work(given, out)
  integer :: given, out, local
  ! layers: facts = private(given, local) shared(out)
  !$omp parallel default(private) shared(out)
  given = 1
  local = given
  out = local
  !$omp end parallel
end subroutine
