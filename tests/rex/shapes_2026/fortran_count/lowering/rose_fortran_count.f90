PROGRAM main
INTEGER :: n
EXTERNAL OUT__1__1234__main__4__
n = 0
CALL __kmpc_fork_call(0,1,OUT__1__1234__main__4__,n)
PRINT *, n
END PROGRAM main

SUBROUTINE OUT__1__1234__main__4__(global_tid,bound_tid,n)
INTEGER :: global_tid, bound_tid, n
CALL __kmpc_atomic_start()
n = n + 2
CALL __kmpc_atomic_end()
END SUBROUTINE
