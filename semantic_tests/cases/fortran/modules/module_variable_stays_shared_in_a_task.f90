module ledger
  integer :: balance
contains
  subroutine deposit(amount)
    integer :: amount, fee
    fee = 1
    ! layers: facts = shared(balance) firstprivate(fee)
    !$omp task
    balance = amount - fee
    !$omp end task
  end subroutine
end module
