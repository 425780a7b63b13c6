! A matrix is reduced element by element, each from the operator's identity.
program main
  implicit none
  integer :: largest(2, 2), i
  real(8) :: products(2)
  largest = -50
  products = 3
  !$omp parallel do reduction(max: largest) reduction(*: products)
  do i = 1, 8
    largest = max(largest, reshape([-i, i - 20, -60, mod(i, 5)], [2, 2]))
    products = products * [2d0, 0.5d0]
  end do
  print '(4(i0, 1x), f0.1, 1x, f10.8)', largest, products
end program
