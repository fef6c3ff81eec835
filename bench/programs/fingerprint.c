/* Launches varied kernels as their names ask, and digests what they write. */
#include "fingerprint.h"

#include "inputs.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

#define OUTPUT_SIZE (256 * sizeof(cl_double16))
#define IMAGE_SIDE 16
#define POISON 0xa5

typedef struct shape {
    const char *prefix;
    cl_uint dimensions;
    size_t global[3];
    size_t local[3]; /* zeros leave it to the driver */
    size_t offset[3];
} shape;

/* The last one fits every name. */
static const shape shapes[] = {
    {"plane_", 2, {16, 16}, {8, 4}, {0}},
    {"volume_", 3, {8, 8, 4}, {4, 4, 2}, {0}},
    {"offset_", 3, {8, 8, 4}, {4, 4, 2}, {3, 50, 700}},
    {"ungrouped_", 1, {256}, {0}, {0}},
    {"", 1, {256}, {64}, {0}},
};

/* As in kernels/varied/arguments.cl. */
typedef struct settings {
    cl_char mode;
    cl_double scale;
    cl_short steps;
    cl_float weights[3];
} settings;

/* What one launch is given. The handles that its kernel does not ask for stay NULL. */
typedef struct launch {
    const plain *opencl;
    const inputs *drawn;
    const char *name;
    cl_kernel kernel;
    cl_mem input, output;
    cl_mem extra; /* an image or a constant table */
    cl_sampler sampler;
} launch;

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void set_argument(const launch *run, cl_uint index, size_t size, const void *value)
{
    check(clSetKernelArg(run->kernel, index, size, value), run->name);
}

static void set_image(launch *run, cl_mem_flags access, const void *pixels)
{
    bool of_bytes = strstr(run->name, "_bytes") != NULL;
    bool is_cube = strstr(run->name, "_cube") != NULL;
    cl_image_format format = {CL_RGBA, of_bytes ? CL_UNORM_INT8 : CL_FLOAT};
    cl_image_desc description = {.image_type =
                                     is_cube ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D,
                                 .image_width = IMAGE_SIDE,
                                 .image_height = IMAGE_SIDE,
                                 .image_depth = is_cube ? 4 : 1};
    cl_int code;
    run->extra = clCreateImage(run->opencl->context, access | CL_MEM_COPY_HOST_PTR, &format,
                               &description, (void *)pixels, &code);
    check(code, "clCreateImage");
    set_argument(run, 2, sizeof run->extra, &run->extra);
}

static void set_sampler(launch *run)
{
    cl_int code;
    run->sampler =
        clCreateSampler(run->opencl->context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR, &code);
    check(code, "clCreateSampler");
    set_argument(run, 3, sizeof run->sampler, &run->sampler);
}

static void set_arguments(launch *run, const unsigned char *poison)
{
    const inputs *drawn = run->drawn;
    set_argument(run, 0, sizeof run->input, &run->input);
    set_argument(run, 1, sizeof run->output, &run->output);
    if (starts_with(run->name, "scratch_")) {
        set_argument(run, 2, 1024, NULL);
    } else if (starts_with(run->name, "table_")) {
        run->extra = plain_buffer(run->opencl, drawn->floats, 256 * sizeof(cl_float));
        set_argument(run, 2, sizeof run->extra, &run->extra);
    } else if (starts_with(run->name, "struct_")) {
        settings value = {3, drawn->doubles[0], 11, {drawn->floats[0], drawn->floats[1], 0.5f}};
        set_argument(run, 2, sizeof value, &value);
    } else if (starts_with(run->name, "scalars_")) {
        set_argument(run, 2, sizeof(cl_char), &drawn->bits[0]);
        set_argument(run, 3, sizeof(cl_long), &drawn->bits[1]);
        set_argument(run, 4, sizeof(cl_ushort), &drawn->bits[2]);
        set_argument(run, 5, sizeof(cl_float4), drawn->floats);
        set_argument(run, 6, sizeof(cl_double), drawn->doubles);
    } else if (starts_with(run->name, "image_")) {
        set_image(run, CL_MEM_READ_ONLY, drawn->floats);
    } else if (starts_with(run->name, "sampler_")) {
        set_image(run, CL_MEM_READ_ONLY, drawn->floats);
        set_sampler(run);
    } else if (starts_with(run->name, "paint_")) {
        set_image(run, CL_MEM_WRITE_ONLY, poison);
    }
}

static cl_int enqueue(const launch *run)
{
    const shape *range = shapes;
    while (!starts_with(run->name, range->prefix))
        range++;
    return clEnqueueNDRangeKernel(run->opencl->queue, run->kernel, range->dimensions, range->offset,
                                  range->global, range->local[0] ? range->local : NULL, 0, NULL,
                                  NULL);
}

static void read_output(const launch *run, unsigned char *output)
{
    const size_t origin[3] = {0}, region[3] = {IMAGE_SIDE, IMAGE_SIDE, 1};
    cl_command_queue queue = run->opencl->queue;
    check(starts_with(run->name, "paint_")
              ? clEnqueueReadImage(queue, run->extra, CL_TRUE, origin, region, 0, 0, output, 0,
                                   NULL, NULL)
              : clEnqueueReadBuffer(queue, run->output, CL_TRUE, 0, OUTPUT_SIZE, output, 0, NULL,
                                    NULL),
          run->name);
    check(clFinish(queue), run->name);
}

static void report_digest(const char *name, const unsigned char *output)
{
    unsigned char digest[crypto_generichash_BYTES_MIN];
    char text[2 * sizeof digest + 1];
    crypto_generichash(digest, sizeof digest, output, OUTPUT_SIZE, NULL, 0);
    printf("%s.output %s\n", name, sodium_bin2hex(text, sizeof text, digest, sizeof digest));
}

static void report_output(launch *run)
{
    static unsigned char poison[OUTPUT_SIZE], output[OUTPUT_SIZE];
    memset(poison, POISON, OUTPUT_SIZE);
    memset(output, POISON, OUTPUT_SIZE);
    run->output = plain_buffer(run->opencl, poison, OUTPUT_SIZE);
    set_arguments(run, poison);

    /* The driver writes a kernel's printf to the same descriptor, past this buffer. */
    fflush(stdout);
    cl_int code = enqueue(run);
    if (code != CL_SUCCESS) {
        printf("%s.error its launch gave %d\n", run->name, code);
        return;
    }
    read_output(run, output);
    if (memcmp(output, poison, OUTPUT_SIZE) == 0)
        printf("%s.error it wrote nothing\n", run->name);
    else
        report_digest(run->name, output);
}

static void report_limit(const launch *run, const char *field, cl_kernel_work_group_info query)
{
    cl_ulong value = 0;
    check(clGetKernelWorkGroupInfo(run->kernel, run->opencl->device, query, sizeof value, &value,
                                   NULL),
          field);
    printf("%s.%s %llu\n", run->name, field, (unsigned long long)value);
}

static void fingerprint_kernel(launch run)
{
    report_limit(&run, "group_limit", CL_KERNEL_WORK_GROUP_SIZE);
    report_limit(&run, "local_memory", CL_KERNEL_LOCAL_MEM_SIZE);
    report_limit(&run, "private_memory", CL_KERNEL_PRIVATE_MEM_SIZE);
    report_output(&run);
    clReleaseKernel(run.kernel);
    clReleaseMemObject(run.output);
    if (run.extra)
        clReleaseMemObject(run.extra);
    if (run.sampler)
        clReleaseSampler(run.sampler);
}

void fingerprint_program(const plain *opencl, cl_program program, long seed)
{
    if (sodium_init() < 0)
        fail("libsodium cannot start");
    static inputs drawn;
    inputs_draw(&drawn, seed);
    cl_mem input = plain_buffer(opencl, &drawn, sizeof drawn);

    char names[8192];
    check(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL),
          "CL_PROGRAM_KERNEL_NAMES");
    for (char *rest = names, *name; (name = strsep(&rest, ";"));)
        fingerprint_kernel((launch){.opencl = opencl,
                                    .drawn = &drawn,
                                    .name = name,
                                    .kernel = plain_kernel(program, name),
                                    .input = input});
    clReleaseMemObject(input);
}
