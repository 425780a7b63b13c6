C     Shared names that are equivalenced stay one storage in a region.
      PROGRAM MAIN
      INTEGER FLAT(6), GRID(2, 3)
      EQUIVALENCE (FLAT(1), GRID(1, 1))
C$OMP PARALLEL
C$OMP DO
      DO I = 1, 6
        FLAT(I) = I
      END DO
C$OMP DO
      DO J = 1, 3
        GRID(1, J) = GRID(1, J) * GRID(2, J)
      END DO
C$OMP END PARALLEL
      PRINT '(5(I0, 1X), I0)', FLAT
      END
