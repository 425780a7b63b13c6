subroutine push
  type body
    real :: mass, speed
  end type
  type(body) :: ball
  real :: speed
  speed = 3
  ! layers: facts = map(tofrom: ball) firstprivate(speed)
  !$omp target
  ball%speed = speed
  !$omp end target
  call send(ball%speed)
end subroutine
