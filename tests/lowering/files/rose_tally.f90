SUBROUTINE tally(a,n)
INTEGER :: n, i, a(n), rex_tid
EXTERNAL :: OUT__1__52__tally__3__
rex_tid = rex_kmpc_global_thread_num(0)
CALL rex_kmpc_push_num_threads(0,rex_tid,3)
CALL rex_kmpc_fork_call(0,2,OUT__1__52__tally__3__, &
  a,n)
END SUBROUTINE tally

SUBROUTINE OUT__1__52__tally__3__(rex_global_tid,rex_bound_tid,a,n)
INTEGER(kind=4) :: rex_global_tid, rex_bound_tid
INTEGER :: n, a(n), p_index, p_lower, p_upper, p_stride, p_last
p_lower = 1; p_upper = n; p_stride = 1
CALL rex_kmpc_for_static_init_4(0,rex_global_tid,33,p_last,p_lower,p_upper,p_stride,1,2)
DO WHILE (p_lower <= n)
DO 10 p_index = p_lower, min(p_upper, n)
a(p_index) = p_index
10 CONTINUE
p_lower = p_lower + p_stride
p_upper = p_upper + p_stride
END DO
CALL rex_kmpc_for_static_fini(0,rex_global_tid)
IF (rex_kmpc_single(0,rex_global_tid) == 1) THEN
a(1) = 0
CALL rex_kmpc_end_single(0,rex_global_tid)
END IF
CALL rex_kmpc_barrier(0,rex_global_tid)
CALL rex_kmpc_atomic_start()
a(2) = a(2) + 1
CALL rex_kmpc_atomic_end()
END SUBROUTINE
