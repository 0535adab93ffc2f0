// One time step of the 3-D wave equation. Each work-item walks along z with a window of planes in registers.
#include "gpu.h"

#define WAVE(R)                                                                             \
  KERNEL(256) void wave_radius##R(global const float *restrict now, global float *restrict next, \
                                  global const float *restrict speed, constant float *weight, \
                                  int pitch, int plane, int depth) {                        \
    int at = R * plane + (GROUP_Y + R) * pitch + GLOBAL_ID(256) + R;                        \
    float window[2 * R + 1];                                                                \
    UNROLL for (int i = 1; i <= 2 * R; i++) window[i] = now[at + (i - R - 1) * plane];      \
    ROLLED for (int z = R; z < depth - R; z++, at += plane) {                               \
      UNROLL for (int i = 0; i < 2 * R; i++) window[i] = window[i + 1];                     \
      window[2 * R] = now[at + R * plane];                                                  \
      float sum = weight[0] * window[R];                                                    \
      UNROLL for (int i = 1; i <= R; i++)                                                   \
        sum += weight[i] * (window[R - i] + window[R + i] + now[at - i] + now[at + i] +     \
                            now[at - i * pitch] + now[at + i * pitch]);                     \
      next[at] = 2 * window[R] - next[at] + speed[at] * sum;                                \
    }                                                                                       \
  }

WAVE(4)
WAVE(8)
