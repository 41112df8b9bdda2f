// The OpenCL twins of package kernels. A block is 256 threads, or 16 by 16. All take the same arguments.
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#ifdef WANT_UNROLL
#define UNROLL _Pragma("unroll")
#else
#define UNROLL
#endif
kernel void empty(global const int *a, global const int *b, global int *out, int n) {}

kernel void saxpy(global const float *x, global const float *unused, global float *y, int n) {
  int i = get_global_id(0);
  if (i < n) y[i] = 2.0f * x[i] + y[i];
}

kernel void reduce(global const int *in, global const int *unused, global int *out, int n) {
  local int s[256];
  int t = get_local_id(0), i = get_global_id(0);
  s[t] = i < n ? in[i] : 0;
  SYNC();
  UNROLL for (int d = 128; d > 0; d >>= 1) {
    if (t < d) s[t] += s[t + d];
    SYNC();
  }
  if (t == 0) atomic_add(out, s[0]);
}

kernel void matmul(global const float *a, global const float *b, global float *c, int n) {
  local float as[16][16], bs[16][16];
  int tx = get_local_id(0), ty = get_local_id(1), col = get_global_id(0), row = get_global_id(1);
  float acc = 0;
  for (int k0 = 0; k0 < n; k0 += 16) {
    as[ty][tx] = a[row * n + k0 + tx];
    bs[ty][tx] = b[(k0 + ty) * n + col];
    SYNC();
    UNROLL for (int k = 0; k < 16; k++) acc += as[ty][k] * bs[k][tx];
    SYNC();
  }
  c[row * n + col] = acc;
}

kernel void histogram(global const uint *in, global const uint *unused, global uint *bins, int n) {
  local uint s[256];
  int t = get_local_id(0), i = get_global_id(0);
  s[t] = 0;
  SYNC();
  if (i < n) atomic_add(&s[in[i]], 1u);
  SYNC();
  atomic_add(&bins[t], s[t]); // unconditional: 256 global atomics per block
}

kernel void scan(global const int *in, global const int *unused, global int *out, int n) {
  local int s[256];
  int t = get_local_id(0), i = get_global_id(0);
  s[t] = i < n ? in[i] : 0;
  SYNC();
  UNROLL for (int d = 1; d < 256; d <<= 1) {
    int v = t >= d ? s[t - d] : 0;
    SYNC();
    s[t] += v;
    SYNC();
  }
  if (i < n) out[i] = s[t];
}

#ifdef HAVE_SHUFFLE
__attribute__((intel_reqd_sub_group_size(32)))
kernel void warpreduce(global const int *in, global const int *unused, global int *out, int n) {
  int i = get_global_id(0);
  int v = i < n ? in[i] : 0;
  UNROLL for (uint d = 16; d > 0; d >>= 1) v += intel_sub_group_shuffle_down(v, v, d);
  if (get_sub_group_local_id() == 0) atomic_add(out, v);
}
#endif

kernel void transpose(global const float *in, global const float *unused, global float *out, int n) {
  local float s[16][17];
  int tx = get_local_id(0), ty = get_local_id(1), x = get_global_id(0), y = get_global_id(1);
  if (x < n && y < n) s[ty][tx] = in[y * n + x];
  SYNC();
  x = get_group_id(1) * 16 + tx, y = get_group_id(0) * 16 + ty;
  if (x < n && y < n) out[y * n + x] = s[tx][ty];
}

kernel void stencil(global const float *in, global const float *unused, global float *out, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  int i = y * n + x;
  out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

kernel void bitonic(global const int *in, global const int *unused, global int *out, int n) {
  local int s[256];
  int t = get_local_id(0), i = get_global_id(0);
  s[t] = in[i];
  SYNC();
  UNROLL for (int size = 2; size <= 256; size <<= 1) {
    UNROLL for (int d = size >> 1; d > 0; d >>= 1) {
      int other = t ^ d;
      if (other > t) {
        int a = s[t], b = s[other];
        if ((a > b) == ((t & size) == 0)) s[t] = b, s[other] = a;
      }
      SYNC();
    }
  }
  out[i] = s[t];
}

kernel void softmax(global const float *in, global const float *unused, global float *out, int n) {
  local float s[256];
  int t = get_local_id(0), i = get_global_id(0);
  float x = in[i];
  s[t] = x;
  SYNC();
  UNROLL for (int d = 128; d > 0; d >>= 1) {
    if (t < d) s[t] = fmax(s[t], s[t + d]);
    SYNC();
  }
  float e = exp(x - s[0]);
  SYNC();
  s[t] = e;
  SYNC();
  UNROLL for (int d = 128; d > 0; d >>= 1) {
    if (t < d) s[t] += s[t + d];
    SYNC();
  }
  out[i] = e / s[0];
}

kernel void nbody(global const float4 *bodies, global const float4 *unused, global float4 *out, int n) {
  local float4 s[256];
  int t = get_local_id(0), i = get_global_id(0);
  float4 me = bodies[i];
  float ax = 0, ay = 0, az = 0;
  for (int first = 0; first < n; first += 256) {
    s[t] = bodies[first + t];
    SYNC();
    UNROLL for (int j = 0; j < 256; j++) {
      float dx = s[j].x - me.x, dy = s[j].y - me.y, dz = s[j].z - me.z;
      float inv = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f);
      float f = s[j].w * inv * inv * inv;
      ax += dx * f, ay += dy * f, az += dz * f;
    }
    SYNC();
  }
  out[i] = (float4)(ax, ay, az, 0);
}
