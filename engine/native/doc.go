// Package native is the built-in engine: an occupancy-driven scheduler from MIR to
// MIR. Each of its results is proved by package verify before it is used.
//
// # Stages
//
// The passes run in this order, whatever the order in which they are named:
//
//  1. sink moves each pure definition down the dominator tree towards its uses, but never into a loop.
//  2. schedule, in its stage "hints", follows the pipeline that the author asked for with
//     sched_group_barrier and iglp_opt.
//  3. schedule, in its stage "pressure", tries several orders of low pressure on the regions
//     that limit occupancy, or nearly do.
//  4. remat computes values again near their readers, for the budget or for more waves.
//  5. Where a matrix kernel has too few VGPRs, schedule moves operands to AGPRs, or else tiles
//     spills its accumulators. Where the AGPRs cost no wave, that move comes before remat.
//  6. schedule, in its stage "latency", hoists loads and clusters accesses within the registers of the
//     occupancy that was reached, and tunes matrix loops. It replays llc's allocator, and writes
//     hints for it where holes between tuples would cost a wave.
//  7. spill, while pressure is over budget, spills the register with the furthest next use for the
//     least traffic, weighted by loop depth.
//  8. schedule writes hints that steer the vector spills which are left to llc.
//
// A region ends at a terminator, a call, a write of EXEC, a scheduling hint that nothing crosses, or
// an opcode that is not in the table. So does a hand-written wait on which a result of inline assembly
// may depend. Every search is bounded by steps, in proportion to the size of the function, so results
// repeat from run to run and at any number of jobs.
//
// The launch does not change the budget, but it decides which occupancies are of use. The engine aims
// only for those that whole workgroups can fill and that LDS at launch leaves, and spends the other
// registers on latency.
//
// # What always holds
//
//   - A reverted order leaves no trace. Orders are computed on the side, and installed only if they are
//     better. Only the trials of a matrix loop drop its optional killed flags.
//   - Debug instructions change nothing. Passes cannot see them, and each stays behind the instruction
//     that it followed. They are not rewritten, so a variable in a spilled or rematerialized register
//     may lose its location.
//   - Nothing crosses temporal divergence. A vector instruction that reads a scalar written in a loop with
//     a divergent exit stays in that loop. Convergent instructions, and the values that they read, never
//     change region.
//   - Remats are those that the goal calls for. On a unified register file, saving an AGPR helps the
//     VGPRs only if the shared total is the limit.
//   - Saved EXEC masks are never spilled, and nothing lands ahead of the restore of EXEC that opens a
//     block. Nor is any register spilled in pixel shaders, or in functions with whole-wave code.
//
// A panic, a timeout or a failed proof is the status of that one function.
//
// # Weaknesses
//
// No pass weighs what it costs an ordinary function to save callee-saved registers, so its scratch
// can grow. Outside matrix code, the latencies are rough constants for each kind of instruction.
package native
