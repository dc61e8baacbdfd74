// Kernels with calls, tables, pointers in data, local memory and loops, for the compiler to make source of.
constant float weights[8] = {0.5f, 1.25f, -3.0f, 7.5f, 0.125f, 9.0f, 2.0f, 1e-3f};
global int launches;
global int *global counter = &launches;
extern __attribute__((visibility("default"))) global int elsewhere;

__attribute__((noinline)) static float weigh(float x, unsigned i) { return x * weights[i & 7] + 3.0f; }

kernel void reduce(global const float *in, global float *out, unsigned n) {
  local float partial[256];
  unsigned lane = __builtin_amdgcn_workitem_id_x();
  float sum = 0;
  for (unsigned i = lane; i < n; i += 256) sum += weigh(in[i], i);
  partial[lane] = sum;
  for (unsigned step = 128; step; step /= 2) {
    __builtin_amdgcn_s_barrier();
    if (lane < step) partial[lane] += partial[lane + step];
  }
  if (lane == 0) *out = partial[0], *counter += elsewhere;
}

kernel void mix(global double *d, global short *s, long divisor) {
  unsigned i = __builtin_amdgcn_workitem_id_x();
  d[i] = d[i] / 3.7 + s[i];
  s[i] = s[i] < 0 ? s[i + 1] / divisor : s[i] * 3;
}
