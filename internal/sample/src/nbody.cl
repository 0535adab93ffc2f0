// All-pairs gravity, with tiles of bodies (x, y, z, mass) shared through LDS.
#include "gpu.h"

#define NBODY(BODIES, STEP)                                                              \
  KERNEL(256) void nbody_x##BODIES(global const float4 *restrict body,                   \
                                   global float4 *restrict velocity, uint n, float dt,   \
                                   float softening) {                                    \
    local float4 tile[256];                                                              \
    uint first = GLOBAL_ID(256) * BODIES;                                                \
    float4 own[BODIES], pull[BODIES];                                                    \
    UNROLL for (int i = 0; i < BODIES; i++) own[i] = body[first + i], pull[i] = 0;       \
    ROLLED for (uint base = 0; base < n; base += 256) {                                  \
      tile[LOCAL_ID] = body[base + LOCAL_ID];                                            \
      sync_group();                                                                      \
      ROLLED for (int j = 0; j < 256; j += STEP)                                         \
        UNROLL for (int u = 0; u < STEP; u++)                                            \
          UNROLL for (int i = 0; i < BODIES; i++) {                                      \
            float4 other = tile[j + u], d = other - own[i];                              \
            float r = __builtin_amdgcn_rsqf(softening + d.x * d.x + d.y * d.y + d.z * d.z); \
            d.w = 0;                                                                     \
            pull[i] += d * (other.w * r * r * r);                                        \
          }                                                                              \
      sync_group();                                                                      \
    }                                                                                    \
    UNROLL for (int i = 0; i < BODIES; i++) velocity[first + i] += dt * pull[i];         \
  }

NBODY(1, 8)
NBODY(4, 4)
