/* Local, constant and private memory, barriers, atomics and asynchronous copies. */
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

#define REDUCTION(name, type, operand, combine)                                                    \
    kernel void name(global const inputs *in, global type *out)                                    \
    {                                                                                              \
        local type partial[GROUP];                                                                 \
        partial[LANE] = operand(0);                                                                \
        for (uint width = GROUP / 2; width > 0; width /= 2) {                                      \
            barrier(CLK_LOCAL_MEM_FENCE);                                                          \
            if (LANE < width)                                                                      \
                partial[LANE] = combine(partial[LANE], partial[LANE + width]);                     \
        }                                                                                          \
        if (LANE == 0)                                                                             \
            out[get_group_id(0)] = partial[0];                                                     \
    }
#define SUM(x, y) ((x) + (y))

REDUCTION(reduce_float_sum, float, FLOAT, SUM)
REDUCTION(reduce_double_maximum, double, DOUBLE, fmax)

kernel void prefix_sum(global const inputs *in, global uint *out)
{
    local uint sums[GROUP];
    sums[LANE] = WORD(0);
    for (uint reach = 1; reach < GROUP; reach *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint earlier = LANE >= reach ? sums[LANE - reach] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[LANE] += earlier;
    }
    out[ITEM] = sums[LANE];
}

kernel void bitonic_sort(global const inputs *in, global uint *out)
{
    local uint keys[GROUP];
    uint key = WORD(0);
    for (uint run = 2; run <= GROUP; run *= 2) {
        for (uint reach = run / 2; reach > 0; reach /= 2) {
            keys[LANE] = key;
            barrier(CLK_LOCAL_MEM_FENCE);
            uint other = keys[LANE ^ reach];
            barrier(CLK_LOCAL_MEM_FENCE);
            key = !(LANE & run) == !(LANE & reach) ? min(key, other) : max(key, other);
        }
    }
    out[ITEM] = key;
}

kernel void large_local_array(global const inputs *in, global float *out)
{
    local float copy[INPUT_COUNT];
    for (uint i = LANE; i < INPUT_COUNT; i += GROUP)
        copy[i] = in->floats[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ITEM] = copy[WORD(0) % INPUT_COUNT];
}

kernel void scratch_beside_local_array(global const inputs *in, global double *out,
                                       local double *scratch)
{
    local uchar weights[GROUP + 1];
    weights[LANE] = (uchar)BITS(0);
    scratch[LANE] = DOUBLE(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ITEM] = scratch[GROUP - 1 - LANE] * weights[(LANE + 1) % GROUP];
}

kernel void global_barrier(global const inputs *in, global float *out)
{
    out[ITEM] = FLOAT(0);
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[256 + ITEM] = out[ITEM ^ 37] * FLOAT(1);
}

kernel void async_copy(global const inputs *in, global float *out)
{
    local float tile[GROUP];
    size_t first = get_group_id(0) * GROUP;
    event_t copied = async_work_group_copy(tile, in->floats + first, GROUP, 0);
    wait_group_events(1, &copied);
    tile[LANE] *= FLOAT(1);
    barrier(CLK_LOCAL_MEM_FENCE);
    copied = async_work_group_copy(out + first, tile, GROUP, 0);
    wait_group_events(1, &copied);
}

kernel void async_strided_copy(global const inputs *in, global ulong *out)
{
    local ulong tile[GROUP];
    prefetch(in->bits, GROUP);
    event_t copied = async_work_group_strided_copy(tile, in->bits + get_group_id(0), GROUP, 7, 0);
    wait_group_events(1, &copied);
    out[ITEM] = tile[GROUP - 1 - LANE];
}

constant float taps[8] = {0.02f, -0.11f, 0.27f, 0.64f, 0.27f, -0.11f, 0.02f, 0.001f};
constant char digits[] = "0123456789abcdef";

kernel void constant_array(global const inputs *in, global float *out)
{
    out[ITEM] = taps[WORD(0) % 8] * FLOAT(0) + taps[WORD(1) % 8];
}

kernel void constant_string(global const inputs *in, global char *out)
{
    for (uint i = 0; i < 8; i++)
        out[8 * ITEM + i] = digits[WORD(0) >> 4 * i & 15];
}

kernel void table_beside_constant_array(global const inputs *in, global float *out,
                                        constant float *table)
{
    out[ITEM] = table[WORD(0) % 256] * taps[ITEM % 8] + table[3];
}

kernel void private_histogram(global const inputs *in, global uint *out)
{
    uint counts[24] = {0};
    for (int n = 0; n < 16; n++)
        counts[WORD(n) % 24] += n;
    out[ITEM] = counts[ITEM % 24];
}

kernel void private_insertion_sort(global const inputs *in, global float2 *out)
{
    float sorted[9];
    for (int n = 0; n < 9; n++) {
        int place = n;
        for (; place > 0 && sorted[place - 1] > FLOAT(n); place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = FLOAT(n);
    }
    out[ITEM] = (float2)(sorted[4], sorted[ITEM % 9]);
}

kernel void atomic_histogram(global const inputs *in, global uint *out)
{
    atomic_inc(&out[WORD(0) % 16]);
    atomic_add(&out[16 + WORD(1) % 16], WORD(2));
}

kernel void atomic_extremes(global const inputs *in, global int *out)
{
    atomic_min(&out[ITEM % 8], as_int(WORD(0)));
    atomic_max(&out[8 + ITEM % 8], as_int(WORD(1)));
}

kernel void atomic_local_bits(global const inputs *in, global uint2 *out)
{
    local uint parity, seen;
    if (LANE == 0)
        parity = seen = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_xor(&parity, WORD(0));
    atomic_or(&seen, 1u << WORD(1) % 32);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ITEM] = (uint2)(parity, seen);
}

kernel void atomic_product(global const inputs *in, global uint *out)
{
    global uint *product = &out[ITEM % 32];
    uint expected, found = atomic_or(product, 0);
    do {
        expected = found;
        found = atomic_cmpxchg(product, expected, expected * (WORD(0) | 1));
    } while (found != expected);
}

kernel void atomic_long_sum(global const inputs *in, global ulong *out)
{
    atom_add(&out[ITEM % 4], BITS(0));
}
