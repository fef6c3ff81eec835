/* What precedes each file of this folder, and the conventions of their kernels.
 *
 * A kernel runs as 256 work-items in groups of 64, and has a poisoned output with room for a
 * double16 from each. Its results may not depend on the order in which work-items run. The start of
 * its name asks programs/fingerprint.c for another range or for more arguments:
 *
 *   plane_      16 x 16 in groups of 8 x 4        scratch_   1,024 bytes of local memory
 *   volume_     8 x 8 x 4 in groups of 4 x 4 x 2  table_     256 floats of constant memory
 *   offset_     the same, with a global offset    struct_    a struct by value
 *   ungrouped_  groups of the driver's choice     scalars_   char, long, ushort, float4, double
 *   image_      a 16 x 16 image of floats         sampler_   the image and a sampler
 *   paint_      an image that is the output       print_     prints "NAME.printed TEXT"
 *
 * An image is of normalised bytes if the name has _bytes, and four deep if it has _cube.
 *
 * The odd inputs are also given under the options that promise finite numbers. The language leaves
 * those results open, but a cache hit must not change them either. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define INPUT_COUNT 4096
#define GROUP 64

typedef struct inputs {
    double doubles[INPUT_COUNT];     /* from -4 to 4 */
    double odd_doubles[INPUT_COUNT]; /* NaN, infinities, zeros, denormals, ties, huge and tiny */
    ulong bits[INPUT_COUNT];
    float floats[INPUT_COUNT];
    float odd_floats[INPUT_COUNT];
} inputs;

#define ITEM ((uint)get_global_id(0))
#define LANE ((uint)get_local_id(0))

/* This work-item's operand number `n`, from 0 to 15. */
#define FLOAT(n) (in->floats[ITEM + 256 * (n)])
#define ODD_FLOAT(n) (in->odd_floats[ITEM + 256 * (n)])
#define DOUBLE(n) (in->doubles[ITEM + 256 * (n)])
#define ODD_DOUBLE(n) (in->odd_doubles[ITEM + 256 * (n)])
#define BITS(n) (in->bits[ITEM + 256 * (n)])
#define WORD(n) ((uint)BITS(n))

/* A kernel that stores a vector of `result` from three operands x, y and z of `type`. `values`
 * is a bracketed list, because OpenCL C before 3.0 has no variadic macros. */
#define MAP(name, result, type, operand, values)                                                   \
    kernel void name(global const inputs *in, global result *out)                                  \
    {                                                                                              \
        type x = operand(0), y = operand(1), z = operand(2);                                       \
        out[ITEM] = (result)values;                                                                \
    }
