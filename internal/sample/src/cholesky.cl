// One small Cholesky factorization per work-item, under launch bounds too tight for the matrix: these spill.
#include "gpu.h"

#define CHOLESKY(N, SIZE, WAVES)                                                       \
  KERNEL(SIZE) MIN_WAVES(WAVES) void cholesky_##N(global double *matrices) {           \
    global double *m = matrices + GLOBAL_ID(SIZE) * N * N;                             \
    double a[N][N];                                                                    \
    UNROLL for (int i = 0; i < N; i++)                                                 \
      UNROLL for (int j = 0; j < N; j++)                                               \
        if (j <= i) a[i][j] = m[i * N + j];                                            \
    UNROLL for (int k = 0; k < N; k++) {                                               \
      double r = __builtin_amdgcn_rsq(a[k][k]);                                        \
      UNROLL for (int i = 0; i < N; i++)                                               \
        if (i >= k) a[i][k] *= r;                                                      \
      UNROLL for (int i = 0; i < N; i++)                                               \
        UNROLL for (int j = 0; j < N; j++)                                             \
          if (k < j && j <= i) a[i][j] -= a[i][k] * a[j][k];                           \
    }                                                                                  \
    UNROLL for (int i = 0; i < N; i++)                                                 \
      UNROLL for (int j = 0; j < N; j++)                                               \
        if (j <= i) m[i * N + j] = a[i][j];                                            \
  }

CHOLESKY(6, 256, 8)
CHOLESKY(8, 256, 8)
