// Two memory-bound kernels that need few registers, and so should hold their occupancy under any compiler.
#include "gpu.h"

KERNEL(256) void reduce_sum(global const float4 *restrict in, global float *restrict partial,
                            uint n, uint stride) {
  local float sums[256];
  uint id = LOCAL_ID;
  float4 sum = 0;
  ROLLED for (uint i = GLOBAL_ID(256); i < n; i += stride) sum += in[i];
  sums[id] = sum.x + sum.y + sum.z + sum.w;
  UNROLL for (uint width = 128; width; width /= 2) {
    sync_group();
    if (id < width) sums[id] += sums[id + width];
  }
  if (id == 0) partial[GROUP_X] = sums[0];
}

// Runs of equal bins share one atomic, so the lanes of a wave diverge.
KERNEL(256) void histogram(global const float *restrict in, global uint *restrict counts,
                           uint n, uint stride, float low, float scale) {
  local uint bins[256];
  uint id = LOCAL_ID, last = 0, run = 0;
  bins[id] = 0;
  sync_group();
  ROLLED for (uint i = GLOBAL_ID(256); i < n; i += stride) {
    float x = (in[i] - low) * scale;
    if (!(x >= 0 && x < 256)) continue;
    if ((uint)x != last) {
      __sync_fetch_and_add(&bins[last], run);
      last = x, run = 0;
    }
    run++;
  }
  __sync_fetch_and_add(&bins[last], run);
  sync_group();
  if (bins[id]) __sync_fetch_and_add(&counts[id], bins[id]);
}
