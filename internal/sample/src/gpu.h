// What the kernels would otherwise take from a device library, which llc cannot link.

typedef unsigned int uint;
typedef unsigned long ulong;
typedef float float2 __attribute__((ext_vector_type(2)));
typedef float float4 __attribute__((ext_vector_type(4)));
typedef double double4 __attribute__((ext_vector_type(4)));

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("nounroll")

// Both launch bounds set the register budget.
#define KERNEL(size) kernel __attribute__((amdgpu_flat_work_group_size(size, size)))
#define MIN_WAVES(n) __attribute__((amdgpu_waves_per_eu(n)))

#define LOCAL_ID __builtin_amdgcn_workitem_id_x()
#define GROUP_X __builtin_amdgcn_workgroup_id_x()
#define GROUP_Y __builtin_amdgcn_workgroup_id_y()
#define GLOBAL_ID(size) (GROUP_X * (size) + LOCAL_ID)

INLINE void sync_group(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

INLINE float fast_exp(float x) { return __builtin_exp2f(x * 1.44269504f); }
