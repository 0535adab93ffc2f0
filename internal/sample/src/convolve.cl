// A square filter over RGBA pixels. The source loads every tap before it uses one,
// so its occupancy depends on the scheduler interleaving the two.
#include "gpu.h"

#define CONVOLVE(N)                                                                     \
  KERNEL(256) void convolve_##N##x##N(global const float4 *restrict in,                 \
                                      global float4 *restrict out, constant float *weight, \
                                      uint pitch) {                                     \
    local float4 tile[16 + N][16 + N];                                                  \
    uint x = LOCAL_ID % 16, y = LOCAL_ID / 16;                                          \
    uint corner = (GROUP_Y * pitch + GROUP_X) * 16;                                     \
    ROLLED for (uint row = y; row < 16 + N - 1; row += 16)                              \
      ROLLED for (uint col = x; col < 16 + N - 1; col += 16)                            \
        tile[row][col] = in[corner + row * pitch + col];                                \
    sync_group();                                                                       \
    float4 tap[N * N], sum = 0;                                                         \
    UNROLL for (int i = 0; i < N * N; i++) tap[i] = tile[y + i / N][x + i % N];         \
    UNROLL for (int i = 0; i < N * N; i++) sum += weight[i] * tap[i];                   \
    out[corner + y * pitch + x] = sum;                                                  \
  }

CONVOLVE(3)
CONVOLVE(5)
