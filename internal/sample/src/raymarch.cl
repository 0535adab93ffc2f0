// Sphere tracing. The distance function stays a call, so the kernel's counts include its callee's.
#include "gpu.h"

__attribute__((noinline)) float scene_distance(global const float4 *sphere, float x, float y, float z) {
  float nearest = y;
  UNROLL for (int i = 0; i < 8; i++) {
    float4 s = sphere[i], d = s - (float4)(x, y, z, 0);
    nearest = __builtin_fminf(nearest, __builtin_amdgcn_sqrtf(d.x * d.x + d.y * d.y + d.z * d.z) - s.w);
  }
  return nearest;
}

KERNEL(64) void raymarch(global const float4 *sphere, global const float4 *direction,
                         global float4 *hit, float4 eye, int steps) {
  uint id = GLOBAL_ID(64);
  float4 p = eye, ray = direction[id];
  ROLLED for (int i = 0; i < steps; i++) {
    float d = scene_distance(sphere, p.x, p.y, p.z);
    if (d < 1e-3f) {
      hit[id] = (float4)(scene_distance(sphere, p.x + 1e-2f, p.y, p.z) - d,
                         scene_distance(sphere, p.x, p.y + 1e-2f, p.z) - d,
                         scene_distance(sphere, p.x, p.y, p.z + 1e-2f) - d, i);
      return;
    }
    p += d * ray;
  }
  hit[id] = 0;
}
