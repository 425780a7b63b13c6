#ifndef TUNING_H
#define TUNING_H
#define THREADS 3
#define CRITICAL _Pragma("omp critical(tuning)")
#endif
