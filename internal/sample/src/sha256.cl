// SHA-256 compression of one message per work-item. The round constants come from the host.
#include "gpu.h"

#define ROR __builtin_rotateright32

KERNEL(256) void sha256_compress(global const uint *restrict message, global uint *restrict digest,
                                 constant uint *k, uint blocks) {
  uint id = GLOBAL_ID(256), state[8];
  message += id * blocks * 16;
  digest += id * 8;
  UNROLL for (int i = 0; i < 8; i++) state[i] = digest[i];
  ROLLED for (uint block = 0; block < blocks; block++, message += 16) {
    uint w[16];
    UNROLL for (int i = 0; i < 16; i++) w[i] = __builtin_bswap32(message[i]);
    uint a = state[0], b = state[1], c = state[2], d = state[3];
    uint e = state[4], f = state[5], g = state[6], h = state[7];
    ROLLED for (int round = 0; round < 64; round += 16)
      UNROLL for (int i = 0; i < 16; i++) {
        uint t = h + (ROR(e, 6) ^ ROR(e, 11) ^ ROR(e, 25)) + (g ^ (e & (f ^ g))) + k[round + i] + w[i];
        uint u = (ROR(a, 2) ^ ROR(a, 13) ^ ROR(a, 22)) + ((a & b) | (c & (a | b)));
        h = g, g = f, f = e, e = d + t, d = c, c = b, b = a, a = t + u;
        uint x = w[(i + 1) % 16], y = w[(i + 14) % 16];
        w[i] += (ROR(x, 7) ^ ROR(x, 18) ^ x >> 3) + w[(i + 9) % 16] + (ROR(y, 17) ^ ROR(y, 19) ^ y >> 10);
      }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
  }
  UNROLL for (int i = 0; i < 8; i++) digest[i] = state[i];
}
