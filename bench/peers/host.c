/* Times one kernel of kernels.cl on PoCL or Oclgrind.
 *
 *   host KERNEL N GRID_X GRID_Y BLOCK_X BLOCK_Y OUT_BYTES SECONDS [BUILD_OPTION...]
 *
 * It reads the files a, b and kernels.cl, writes the first launch's output to the file out, and prints the
 * best time of a launch in nanoseconds, or "-" if the device lacks what the kernel needs. With no arguments
 * it prints the platform's version. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static char text[1 << 16];

static void fail(const char *what) {
  fprintf(stderr, "%s\n", what);
  exit(1);
}

#define CHECK(call) \
  if (call) fail("failed: " #call)

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + t.tv_nsec / 1e9;
}

/* Returns a file's bytes, and a zero after them. */
static char *slurp(const char *name, size_t *size) {
  FILE *f = fopen(name, "rb");
  CHECK(!f || fseek(f, 0, SEEK_END));
  *size = ftell(f);
  rewind(f);
  char *data = calloc(*size + 1, 1);
  CHECK(fread(data, 1, *size, f) != *size);
  fclose(f);
  return data;
}

/* Returns the first device of PoCL or Oclgrind, and leaves the platform's version in text. */
static cl_device_id find_device(void) {
  cl_platform_id platforms[16];
  cl_uint n = 0;
  clGetPlatformIDs(16, platforms, &n);
  for (cl_uint i = 0; i < n && i < 16; i++) {
    cl_device_id device;
    CHECK(clGetPlatformInfo(platforms[i], CL_PLATFORM_VERSION, sizeof text, text, 0));
    if ((strstr(text, "PoCL") || strstr(text, "Oclgrind")) && !clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, 0))
      return device;
  }
  fail("no OpenCL platform is PoCL or Oclgrind");
  return 0;
}

static cl_mem set_buffer(cl_context context, cl_kernel kernel, int arg, char *data, size_t size) {
  cl_int err;
  cl_mem mem = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size ? size : 1, data, &err);
  CHECK(err || clSetKernelArg(kernel, arg, sizeof mem, &mem));
  return mem;
}

static cl_kernel build(cl_context context, cl_device_id device, const char *name, const char *options) {
  size_t size;
  cl_int err;
  const char *source = slurp("kernels.cl", &size);
  cl_program program = clCreateProgramWithSource(context, 1, &source, 0, &err);
  CHECK(err);
  if (clBuildProgram(program, 1, &device, options, 0, 0)) {
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, 0);
    fail(text);
  }
  cl_kernel kernel = clCreateKernel(program, name, &err);
  CHECK(err && err != CL_INVALID_KERNEL_NAME);
  return kernel;
}

int main(int argc, char **argv) {
  cl_device_id device = find_device();
  if (argc < 9) return puts(text) < 0;
  cl_int n = atoi(argv[2]), err;
  size_t local[2] = {atol(argv[5]), atol(argv[6])}, global[2] = {atol(argv[3]) * local[0], atol(argv[4]) * local[1]};
  size_t out_bytes = atol(argv[7]), size;

  char options[1024];
  CHECK(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof text, text, 0));
  int shuffles = strstr(text, "cl_intel_subgroups") && strstr(text, "cl_intel_required_subgroup_size");
  snprintf(options, sizeof options, "%s", shuffles ? "-DHAVE_SHUFFLE" : "");
  for (int arg = 9; arg < argc; arg++) snprintf(options + strlen(options), sizeof options - strlen(options), " %s", argv[arg]);
  cl_context context = clCreateContext(0, 1, &device, 0, 0, &err);
  CHECK(err);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &err);
  CHECK(err);
  cl_kernel kernel = build(context, device, argv[1], options);
  if (!kernel) return puts("-") < 0;

  for (int arg = 0; arg < 2; arg++) {
    char *data = slurp(arg ? "b" : "a", &size);
    set_buffer(context, kernel, arg, data, size);
  }
  char *result = calloc(out_bytes, 1);
  cl_mem out = set_buffer(context, kernel, 2, result, out_bytes);
  CHECK(clSetKernelArg(kernel, 3, sizeof n, &n));

  double best = 1e9, end = 0;
  for (int run = 0; run <= 3 || now() < end; run++) {
    double start = now();
    CHECK(clEnqueueNDRangeKernel(queue, kernel, local[1] > 1 ? 2 : 1, 0, global, local, 0, 0, 0) || clFinish(queue));
    double took = now() - start;
    if (run == 0) {
      CHECK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, out_bytes, result, 0, 0, 0));
      end = now() + atof(argv[8]);
    } else if (took < best) {
      best = took;
    }
  }
  FILE *f = fopen("out", "wb");
  CHECK(!f || fwrite(result, 1, out_bytes, f) != out_bytes || fclose(f));
  printf("%.0f\n", best * 1e9);
  return 0;
}
