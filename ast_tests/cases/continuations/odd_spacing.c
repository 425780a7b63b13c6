void work(int *a) {
	#  pragma	omp   parallel   num_threads ( 2 ) , default ( shared )
  a[0] = 1;
}
