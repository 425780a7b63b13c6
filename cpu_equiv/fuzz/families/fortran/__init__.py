"""The families that write Fortran."""
