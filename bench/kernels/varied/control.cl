/* Control flow, calls, register pressure and ranges. */

kernel void divergent_collatz(global const inputs *in, global uint *out)
{
    uint steps = 0;
    for (ulong x = WORD(0) % 100000 + 1; x != 1; steps++)
        x = x % 2 ? 3 * x + 1 : x / 2;
    out[ITEM] = steps;
}

kernel void divergent_mandelbrot(global const inputs *in, global float4 *out)
{
    float2 start = (float2)(FLOAT(0), FLOAT(1)) / 4, z = start;
    int steps = 0;
    for (; steps < 200 && dot(z, z) < 4; steps++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + start;
    out[ITEM] = (float4)(z, (float)steps, 0.0f);
}

kernel void switch_in_loop(global const inputs *in, global float *out)
{
    float x = FLOAT(0);
    for (ulong program = BITS(0); program; program >>= 3) {
        switch (program & 7) {
        case 0:
            x += FLOAT(1);
            break;
        case 1:
            x *= FLOAT(2);
            break;
        case 2:
            x = fabs(x) - 1;
            continue;
        case 3:
            x = fmin(x, FLOAT(3));
            break;
        case 4:
            program >>= 1;
            break;
        default:
            x = -x;
        }
        x = x * 0.75f + 0.1f;
    }
    out[ITEM] = x;
}

kernel void early_return(global const inputs *in, global uint *out)
{
    for (uint n = 0; n < 16; n++) {
        if (FLOAT(n) > 3.5f)
            return;
        out[ITEM] = n;
    }
}

kernel void pointer_chase(global const inputs *in, global ulong *out)
{
    ulong link = BITS(0);
    for (uint hop = 0; hop < 20 + ITEM % 13; hop++)
        link = in->bits[link % INPUT_COUNT] + hop;
    out[ITEM] = link;
}

typedef struct particle {
    float position, speed;
    int bounces;
} particle;

__attribute__((noinline)) float spring(float position, float stiffness)
{
    return -stiffness * position / (1 + position * position);
}

__attribute__((noinline)) particle advance(particle before, float stiffness)
{
    particle after = before;
    after.speed += 0.1f * spring(before.position, stiffness);
    after.position += 0.1f * after.speed;
    after.bounces += after.position * before.position < 0;
    return after;
}

__attribute__((noinline)) void accumulate(private float *totals, uint index,
                                          global const float *term)
{
    totals[index % 4] += *term;
}

kernel void call_with_scalars(global const inputs *in, global float *out)
{
    out[ITEM] = spring(FLOAT(0), FLOAT(1)) * spring(FLOAT(2), 2) + FLOAT(3);
}

kernel void call_with_structs(global const inputs *in, global float4 *out)
{
    particle state = {FLOAT(0), FLOAT(1), 0};
    for (uint step = 0; step < 30 + ITEM % 7; step++)
        state = advance(state, fabs(FLOAT(2)));
    out[ITEM] = (float4)(state.position, state.speed, (float)state.bounces, 0.0f);
}

kernel void call_with_pointers(global const inputs *in, global float4 *out)
{
    float totals[4] = {0};
    for (int n = 0; n < 8; n++)
        accumulate(totals, WORD(n), &FLOAT(n));
    out[ITEM] = vload4(0, totals);
}

/* NVIDIA's driver cannot build this from source without optimising. */
#ifndef UNOPTIMISED
kernel void call_a_kernel(global const inputs *in, global uint *out)
{
    divergent_collatz(in, out);
    out[ITEM] ^= WORD(1);
}
#endif

#define UNROLLED(i, count) _Pragma("unroll") for (int i = 0; i < count; i++)

/* All `count` values stay live around the loop, which is what lowers the work-group limit. */
#define PRESSURE(name, type, values, count)                                                        \
    kernel void name(global const inputs *in, global type *out)                                    \
    {                                                                                              \
        type live[count], sum = 0;                                                                 \
        UNROLLED(i, count)                                                                         \
        {                                                                                          \
            live[i] = in->values[ITEM + 17 * i];                                                   \
        }                                                                                          \
        for (uint turn = 0; turn < 2 + WORD(0) % 4; turn++) {                                      \
            UNROLLED(i, count)                                                                     \
            {                                                                                      \
                live[i] = live[i] * 0.25f + live[(i + 29) % count];                                \
            }                                                                                      \
        }                                                                                          \
        UNROLLED(i, count)                                                                         \
        {                                                                                          \
            sum += live[i];                                                                        \
        }                                                                                          \
        out[ITEM] = sum;                                                                           \
    }

PRESSURE(many_float_registers, float, floats, 80)
PRESSURE(more_registers_than_exist, double, doubles, 140)

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
required_group(global const inputs *in, global float *out)
{
    out[ITEM] = FLOAT(0) * get_local_size(0) + LANE;
}

kernel __attribute__((work_group_size_hint(GROUP, 1, 1), vec_type_hint(float4))) void
hinted_group(global const inputs *in, global float *out)
{
    out[ITEM] = FLOAT(0) * get_num_groups(0) + get_group_id(0);
}

kernel void ungrouped_sizes(global const inputs *in, global uint4 *out)
{
    out[ITEM] = (uint4)(WORD(0), (uint)get_local_size(0), (uint)get_num_groups(0), get_work_dim());
}

kernel void plane_matrix_product(global const inputs *in, global float *out)
{
    size_t column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (size_t i = 0; i < 16; i++)
        sum += in->floats[16 * row + i] * in->floats[256 + 16 * i + column];
    out[16 * row + column] = sum;
}

kernel __attribute__((reqd_work_group_size(8, 4, 1))) void plane_transpose(global const inputs *in,
                                                                           global float *out)
{
    local float tile[4][9];
    size_t x = get_local_id(0), y = get_local_id(1), index = 8 * y + x;
    tile[y][x] = in->floats[16 * get_global_id(1) + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    size_t row = 8 * get_group_id(0) + index / 4, column = 4 * get_group_id(1) + index % 4;
    out[16 * row + column] = tile[index % 4][index / 4];
}

kernel void volume_stencil(global const inputs *in, global double *out)
{
    size_t cell = get_global_id(0) + 8 * get_global_id(1) + 64 * get_global_id(2);
    global const double *centre = in->doubles + 64 + cell;
    out[cell] =
        centre[-1] + centre[1] + centre[-8] + centre[8] + centre[-64] + centre[64] - 6 * *centre;
}

kernel void offset_coordinates(global const inputs *in, global uint4 *out)
{
    size_t cell = 0;
    for (uint axis = 0; axis < 3; axis++)
        cell = cell * get_global_size(axis) + get_global_id(axis) - get_global_offset(axis);
    out[cell] = convert_uint4(
        (ulong4)(get_global_id(0), get_global_id(1), get_global_id(2), in->bits[cell]));
}
