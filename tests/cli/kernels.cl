/* The kernels that the tests of kiln run share, so that the driver compiles few programs. */

typedef float real;
typedef float3 point;

kernel void saxpy(float a, global const float *x, global float *y)
{
    size_t i = get_global_id(0);
    y[i] = a * x[i] + y[i];
}

/* Leaves its buffers as they were given. */
kernel void keep(global char *c, global uchar *uc, global int *i, global ulong *ul, global half *h,
                 global float *f, global double *d)
{
}

kernel void scalars(uchar small, uint natural, long wide, global long *out)
{
    out[0] = small;
    out[1] = natural;
    out[2] = wide;
}

kernel void shift(float3 by, global float3 *points, global float4 *quads)
{
    size_t i = get_global_id(0);
    points[i] += by;
    quads[i] += (float4)(by, 1);
}

kernel void aliased(real a, point p, global real *y, local real *scratch)
{
    scratch[0] = a * p.z;
    y[get_global_id(0)] += scratch[0];
}

kernel void group_sums(constant int *x, global int *sums, local int *scratch)
{
    scratch[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        for (size_t i = 0; i < get_local_size(0); i++)
            sums[get_group_id(0)] += scratch[i];
}

kernel void coordinates(global int *out)
{
    size_t x = get_global_id(0), y = get_global_id(1);
    out[y * get_global_size(0) + x] = 10 * y + x;
}

kernel void poke(global int *out, long index)
{
    out[index] = 1;
}
