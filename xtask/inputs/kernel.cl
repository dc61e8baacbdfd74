// Sums each group's values through local memory.
kernel void sum(global const float *values, global float *sums) {
  local float partial[256];
  unsigned item = __builtin_amdgcn_workitem_id_x(), group = __builtin_amdgcn_workgroup_id_x();
  partial[item] = values[group * 256 + item];
  for (unsigned stride = 128; stride > 0; stride /= 2) {
    __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup");
    __builtin_amdgcn_s_barrier();
    if (item < stride) partial[item] += partial[item + stride];
  }
  if (item == 0) sums[group] = partial[0];
}
