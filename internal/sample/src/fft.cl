// One Stockham pass of a complex FFT, with all butterflies of a radix held in registers.
#include "gpu.h"

INLINE float2 rotate(float2 v, float turns) {
  float c = __builtin_amdgcn_cosf(turns), s = __builtin_amdgcn_sinf(turns);
  return (float2)(v.x * c + v.y * s, v.y * c - v.x * s);
}

#define FFT(RADIX, BITS)                                                              \
  KERNEL(64) void fft_radix##RADIX(global const float2 *restrict in,                  \
                                   global float2 *restrict out, uint stride, uint span, \
                                   float step) {                                      \
    uint id = GLOBAL_ID(64), k = id & (span - 1);                                     \
    float2 v[RADIX];                                                                  \
    UNROLL for (int i = 0; i < RADIX; i++) v[i] = rotate(in[id + i * stride], step * k * i); \
    UNROLL for (int level = BITS - 1; level >= 0; level--)                            \
      UNROLL for (int i = 0; i < RADIX; i++) {                                        \
        int h = 1 << level, j = i & (h - 1);                                          \
        if (i & h) continue;                                                          \
        float2 d = v[i] - v[i + h];                                                   \
        v[i] += v[i + h];                                                             \
        v[i + h] = j ? rotate(d, 0.5f * j / h) : d;                                   \
      }                                                                               \
    UNROLL for (int i = 0; i < RADIX; i++)                                            \
      out[(id - k) * RADIX + k + i * span] = v[__builtin_bitreverse32(i) >> (32 - BITS)]; \
  }

FFT(8, 3)
FFT(16, 4)
