C     Fixed form: each sentinel, a continued directive, and a labelled loop.
      PROGRAM MAIN
      INTEGER TOTAL, CELLS(10)
      TOTAL = 0
C$OMP PARALLEL DO
C$OMP+ REDUCTION(+: TOTAL)
*$OMP1 PRIVATE(K)
      DO 10 I = 1, 10
        K = I * I
        CELLS(I) = K
        TOTAL = TOTAL + K
   10 CONTINUE
!$OMP END PARALLEL DO
      PRINT '(I0, 1X, I0)', TOTAL, CELLS(7)
      END
