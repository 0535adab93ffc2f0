// Attention with a running softmax: one query per work-item, keys and values staged in LDS.
#include "gpu.h"

#define ATTENTION(DIM)                                                                    \
  KERNEL(256) void attention_d##DIM(global const float4 *restrict query,                  \
                                    global const float4 *restrict key,                    \
                                    global const float4 *restrict value,                  \
                                    global float4 *restrict out, uint length, float scale) { \
    enum { V = DIM / 4, ROWS = 256 / V };                                                 \
    local float4 keys[256], values[256];                                                  \
    uint id = LOCAL_ID, row = GLOBAL_ID(256) * V;                                         \
    float4 q[V], acc[V];                                                                  \
    float top = -__builtin_inff(), total = 0;                                             \
    UNROLL for (int i = 0; i < V; i++) q[i] = scale * query[row + i], acc[i] = 0;         \
    ROLLED for (uint base = 0; base < length; base += ROWS) {                             \
      keys[id] = key[base * V + id];                                                      \
      values[id] = value[base * V + id];                                                  \
      sync_group();                                                                       \
      ROLLED for (int j = 0; j < ROWS; j++) {                                             \
        float4 dot = 0;                                                                   \
        UNROLL for (int i = 0; i < V; i++) dot += q[i] * keys[j * V + i];                 \
        float score = dot.x + dot.y + dot.z + dot.w, peak = __builtin_fmaxf(top, score);  \
        float fade = fast_exp(top - peak), p = fast_exp(score - peak);                    \
        top = peak;                                                                       \
        total = total * fade + p;                                                         \
        UNROLL for (int i = 0; i < V; i++) acc[i] = acc[i] * fade + p * values[j * V + i]; \
      }                                                                                   \
      sync_group();                                                                       \
    }                                                                                     \
    UNROLL for (int i = 0; i < V; i++) out[row + i] = acc[i] * __builtin_amdgcn_rcpf(total); \
  }

ATTENTION(16)
ATTENTION(32)
ATTENTION(64)
