/* Checked launches. */
#include "runtime/fixture.h"

static const char source[] =
    "typedef float real;\n"
    "typedef struct { int count; float step; } ramp;\n"
    "__kernel void saxpy(float a, __global const float *x, __global float *y)\n"
    "{ size_t i = get_global_id(0); y[i] += a * x[i]; }\n"
    "__kernel void scalars(char a, uchar b, short c, ushort d, int e, uint f, long g, ulong h,\n"
    "                      float4 v, int3 t, __global long *out)\n"
    "{ long all[] = {a, b, c, d, e, f, g, h, v.w, t.z};\n"
    "  for (int i = 0; i < 10; i++) out[i] = all[i]; }\n"
    "__kernel void named(real scale, ramp r, __constant real *add, __global float4 *out)\n"
    "{ *out = scale * r.count * r.step + (add ? *add : 0); }\n"
    "__kernel __attribute__((reqd_work_group_size(4, 1, 1)))\n"
    "void reverse(__local int *room, __global int *data)\n"
    "{ room[get_local_id(0)] = data[get_global_id(0)]; barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  data[get_global_id(0)] = room[3 - get_local_id(0)]; }\n"
    "__kernel void place(__global int *out)\n"
    "{ out[get_global_id(1) * 4 + get_global_id(0)] = 10 * get_local_size(0) + get_group_id(0); }\n"
    "__kernel void nothing(void) {}\n";

struct ramp {
    int count;
    float step;
};

static cl_kernel kernel(const char *name)
{
    return kiln_kernel(k, kiln_program(k, source, NULL), name);
}

static void saxpy_gives_the_right_values(void **state)
{
    (void)state;
    float x[] = {1, 2, 3}, y[] = {10, 20, 30};
    cl_mem dy = kiln_array(k, y, 3);
    kiln_run(k, kernel("saxpy"), kiln_1d(3), 2.0f, kiln_array(k, x, 3), dy);
    kiln_read(k, dy, y, sizeof y);
    assert_memory_equal(y, ((float[]){12, 24, 36}), sizeof y);
    assert_int_equal(kiln_run(k, kernel("nothing"), kiln_1d(1)), CL_SUCCESS);
}

static void every_scalar_and_vector_arrives_and_is_evaluated_once(void **state)
{
    (void)state;
    cl_long out[10];
    cl_mem buffer = kiln_zeros(k, KILN_LONG, 10);
    int e = -5;
    kiln_run(k, kernel("scalars"), kiln_1d(1), (cl_char)-1, (cl_uchar)200, (short)-300,
             (cl_ushort)60000, e++, 4000000000u, -(1LL << 40), (cl_ulong)1 << 50,
             ((cl_float4){{1, 2, 3, 4}}), ((cl_int3){{7, 8, 9}}), buffer);
    kiln_read(k, buffer, out, sizeof out);
    const cl_long wanted[] = {-1, 200, -300, 60000, -5, 4000000000, -(1LL << 40), 1LL << 50, 4, 9};
    assert_memory_equal(out, wanted, sizeof out);
    assert_int_equal(e, -4);
}

static void wrong_arguments_are_named_and_nothing_runs(void **state)
{
    (void)state;
    float y[] = {1};
    cl_mem floats = kiln_array(k, y, 1), ints = kiln_zeros(k, KILN_INT, 1);
    cl_kernel saxpy = kernel("saxpy");
    kiln_run(k, saxpy, kiln_1d(1), 2, floats, floats);
    assert_failed(k, CL_INVALID_ARG_VALUE, "saxpy: argument 1 'a' is float, but int was passed");
    kiln_run(k, saxpy, kiln_1d(1), 2.0, floats, floats);
    assert_failed(k, CL_INVALID_ARG_VALUE, "is float, but double was passed");
    kiln_run(k, saxpy, kiln_1d(1), kiln_half(2), floats, floats);
    assert_failed(k, CL_INVALID_ARG_VALUE, "is float, but half was passed");
    kiln_run(k, saxpy, kiln_1d(1), 2.0f, ints, floats);
    assert_failed(k, CL_INVALID_ARG_VALUE,
                  "2 'x' is global float*, but a buffer of int was passed");
    kiln_run(k, saxpy, kiln_1d(1), 2.0f, kiln_local(KILN_FLOAT, 1), floats);
    assert_failed(k, CL_INVALID_ARG_VALUE, "but local memory of float was passed");
    kiln_run(k, saxpy, kiln_1d(1), 2.0f, 0L, floats);
    assert_failed(k, CL_INVALID_ARG_VALUE, "is global float*, but long was passed");
    kiln_run(k, saxpy, kiln_1d(1), 2.0f, (cl_mem)NULL, floats);
    assert_failed(k, CL_INVALID_ARG_VALUE, "a NULL cl_mem");
    kiln_run(k, saxpy, kiln_1d(1), 2.0f, floats);
    assert_failed(
        k, CL_INVALID_KERNEL_ARGS,
        "saxpy takes 3 arguments (float a, global float* x, global float* y), but 2 were");
    kiln_run(k, saxpy, kiln_1d(1), 2.0f, kiln_untyped(ints), floats);
    kiln_read(k, floats, y, sizeof y);
    assert_true(y[0] == 1);
}

static void structs_are_checked_by_size(void **state)
{
    (void)state;
    struct ramp ramp = {3, 0.5f};
    float out[4];
    cl_mem buffer = kiln_zeros(k, KILN_FLOAT, 4);
    cl_kernel named = kernel("named");
    kiln_run(k, named, kiln_1d(1), 2.0f, kiln_struct(ramp), kiln_null(), buffer);
    kiln_read(k, buffer, out, sizeof out);
    assert_true(out[3] == 3);
    kiln_run(k, named, kiln_1d(1), 2.0, kiln_struct(ramp), kiln_null(), buffer);
    assert_contains(kiln_error(k), "argument 1 'scale' is real");
    assert_failed(k, CL_INVALID_ARG_VALUE, "double was passed");
    kiln_run(k, named, kiln_1d(1), 2.0f, kiln_struct(out), kiln_null(), buffer);
    assert_failed(k, CL_INVALID_ARG_SIZE, "a struct (16 bytes) was passed");
}

static void local_memory_and_required_groups_work(void **state)
{
    (void)state;
    int data[] = {1, 2, 3, 4, 5, 6, 7, 8};
    cl_mem buffer = kiln_array(k, data, 8);
    cl_kernel reverse = kernel("reverse");
    kiln_run(k, reverse, kiln_1d(8), kiln_local(KILN_INT, 4), buffer);
    kiln_read(k, buffer, data, sizeof data);
    assert_memory_equal(data, ((int[]){4, 3, 2, 1, 8, 7, 6, 5}), sizeof data);
    kiln_run(k, reverse, kiln_1d(8), kiln_local(KILN_INT, 1 << 30), buffer);
    assert_failed(k, CL_OUT_OF_RESOURCES, "'room' asks for 4294967296 bytes of local memory");
    kiln_run(k, reverse, kiln_1d(8), buffer, buffer);
    assert_failed(k, CL_INVALID_ARG_VALUE, "is local int*, but a buffer of int");
    kiln_run(k, reverse, kiln_grouped(kiln_1d(8), kiln_1d(2)), kiln_local(KILN_INT, 4), buffer);
    assert_failed(k, CL_INVALID_WORK_GROUP_SIZE, "requires work-groups of 4 x 1 x 1");
}

static void ranges_have_groups_and_offsets(void **state)
{
    (void)state;
    int out[8];
    cl_mem buffer = kiln_zeros(k, KILN_INT, 8);
    cl_kernel place = kernel("place");
    kiln_range range = kiln_grouped(kiln_2d(4, 1), kiln_2d(2, 1));
    range.offset[1] = 1;
    kiln_run(k, place, range, buffer);
    kiln_run(k, place, kiln_2d(4, 0), buffer);
    kiln_read(k, buffer, out, sizeof out);
    assert_memory_equal(out, ((int[]){0, 0, 0, 0, 20, 20, 21, 21}), sizeof out);

    kiln_run(k, place, kiln_grouped(kiln_2d(4, 2), kiln_2d(3, 1)), buffer);
    assert_failed(k, CL_INVALID_WORK_GROUP_SIZE, "4 along x is not a multiple of the local size 3");
    kiln_run(k, place, kiln_1d((size_t)-4), buffer);
    assert_failed(k, CL_INVALID_GLOBAL_WORK_SIZE, "negative");
}

static void raw_kernels_and_buffers_mix_in(void **state)
{
    (void)state;
    float y[] = {5};
    cl_mem raw = clCreateBuffer(kiln_context(k), CL_MEM_COPY_HOST_PTR, sizeof y, y, NULL);
    cl_kernel saxpy = clCreateKernel(kiln_program(k, source, NULL), "saxpy", NULL);
    kiln_run(k, saxpy, kiln_1d(1), 3, raw, raw);
    assert_failed(k, CL_INVALID_ARG_VALUE, "'a' is float, but int was passed");
    kiln_run(k, saxpy, kiln_1d(1), 3.0f, raw, raw);
    kiln_read(k, raw, y, sizeof y);
    assert_true(y[0] == 20);
    clReleaseKernel(saxpy);
    clReleaseMemObject(raw);
}

static void signature_describes_each_parameter(void **state)
{
    (void)state;
    const kiln_signature *signature = kiln_kernel_signature(k, kernel("saxpy"));
    assert_string_equal(signature->name, "saxpy");
    assert_int_equal(signature->parameter_count, 3);
    const kiln_parameter *a = signature->parameters[0], *x = signature->parameters[1];
    assert_true(a->kind == KILN_PARAMETER_VALUE && a->type == KILN_FLOAT && a->size == 4);
    assert_true(x->kind == KILN_PARAMETER_GLOBAL && x->type == KILN_FLOAT && x->is_const);
    assert_string_equal(x->name, "x");
    assert_false(signature->parameters[2]->is_const);
}

static void kernel_with_too_much_local_memory_is_refused(void **state)
{
    (void)state;
    skip_unless_local_memory_is_reported();
    kiln_kernel(k,
                kiln_program(k,
                             "kernel void big(global int *p) { local int room[50000000];\n"
                             "room[*p] = 1; barrier(CLK_LOCAL_MEM_FENCE); *p = room[p[1]]; }",
                             NULL),
                "big");
    assert_contains(kiln_error(k), kiln_status(k) == CL_OUT_OF_RESOURCES
                                       ? "200000000 bytes of local memory"
                                       : "does not build");
    kiln_error_clear(k);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(saxpy_gives_the_right_values),
        KILN_TEST(every_scalar_and_vector_arrives_and_is_evaluated_once),
        KILN_TEST(wrong_arguments_are_named_and_nothing_runs),
        KILN_TEST(structs_are_checked_by_size),
        KILN_TEST(local_memory_and_required_groups_work),
        KILN_TEST(ranges_have_groups_and_offsets),
        KILN_TEST(raw_kernels_and_buffers_mix_in),
        KILN_TEST(signature_describes_each_parameter),
        KILN_TEST(kernel_with_too_much_local_memory_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
