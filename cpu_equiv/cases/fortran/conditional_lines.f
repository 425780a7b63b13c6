C     A line behind the conditional sentinel is compiled. Names are typed by
C     their first letter.
      PROGRAM MAIN
C$    INTEGER OMP_GET_NUM_THREADS
      N = 1
      X = 0.5
C$OMP PARALLEL NUM_THREADS(3) FIRSTPRIVATE(X)
      X = X * 4
C$OMP MASTER
C$    N = OMP_GET_NUM_THREADS()
C$   &    + INT(X)
C$OMP END MASTER
C$OMP END PARALLEL
      PRINT '(I0, 1X, F3.1)', N, X
      END
