// Rounds weights to the nearest of some geometrically spaced levels. The levels are hoisted out
// of the loop into registers, and the scheduler can buy waves by rematerializing them inside it.
#include "gpu.h"

#define QUANTIZE(LEVELS)                                                        \
  KERNEL(256) void quantize_##LEVELS(global float *weights, uint n, uint stride, float scale) { \
    ROLLED for (uint i = GLOBAL_ID(256); i < n; i += stride) {                  \
      float x = weights[i] * scale, nearest = 0, level = 0.001f;                \
      UNROLL for (int l = 1; l < LEVELS; l++, level *= 1.25f)                   \
        nearest = __builtin_fabsf(x) > 0.9f * level ? level : nearest;          \
      weights[i] = __builtin_copysignf(nearest, x);                             \
    }                                                                           \
  }

QUANTIZE(24)
QUANTIZE(32)
