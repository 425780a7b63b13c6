      SUBROUTINE SAXPY(N, A, X, Y)
      DIMENSION X(N), Y(N)
! layers: facts = private(i, t) shared(a, x, y)
C$OMP PARALLEL DO
C$OMP+PRIVATE(T)
      DO 10 I = 1, N
        T = A * X(I)
        Y(I) = Y(I) + T
   10 CONTINUE
      END
