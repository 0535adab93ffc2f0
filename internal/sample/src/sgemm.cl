// C = alpha * A'B + beta * C. Panels go through LDS, and each work-item keeps a tile of C in registers.
#include "gpu.h"

#define DEPTH 4

#define SGEMM(M, N)                                                                      \
  KERNEL(256) void sgemm_##M##x##N(global const float *restrict a,                       \
                                   global const float *restrict b, global float *c,      \
                                   uint k, uint ld, float alpha, float beta) {           \
    local float as[DEPTH * 16 * M], bs[DEPTH * 16 * N];                                  \
    uint id = LOCAL_ID, row = id / 16 * M, col = id % 16 * N;                            \
    float acc[M][N] = {0};                                                               \
    a += GROUP_Y * 16 * M + id / 64 * ld + id % 64;                                      \
    b += GROUP_X * 16 * N + id / 64 * ld + id % 64;                                      \
    ROLLED for (uint p = 0; p < k; p += DEPTH) {                                         \
      UNROLL for (int i = 0; i < M / 4; i++)                                             \
        as[id / 64 * 16 * M + id % 64 + 64 * i] = a[p * ld + 64 * i];                    \
      UNROLL for (int i = 0; i < N / 4; i++)                                             \
        bs[id / 64 * 16 * N + id % 64 + 64 * i] = b[p * ld + 64 * i];                    \
      sync_group();                                                                      \
      UNROLL for (int q = 0; q < DEPTH; q++)                                             \
        UNROLL for (int i = 0; i < M; i++)                                               \
          UNROLL for (int j = 0; j < N; j++)                                             \
            acc[i][j] += as[q * 16 * M + row + i] * bs[q * 16 * N + col + j];            \
      sync_group();                                                                      \
    }                                                                                    \
    UNROLL for (int i = 0; i < M; i++) {                                                 \
      global float *out = c + (GROUP_Y * 16 * M + row + i) * ld + GROUP_X * 16 * N + col; \
      UNROLL for (int j = 0; j < N; j++) out[j] = alpha * acc[i][j] + beta * out[j];     \
    }                                                                                    \
  }

SGEMM(4, 4)
SGEMM(8, 4)
