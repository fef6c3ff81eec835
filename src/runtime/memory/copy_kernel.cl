/* Copies a rectangle in units of 1 to 16 bytes.
 *
 * The units are numbered in one sequence, so that every shape fills its work-groups and neighbours
 * touch neighbouring memory. A work-item loads all of its UNITS_PER_ITEM before it stores any,
 * which keeps enough loads in flight. */

#define UNITS_PER_ITEM 4

/* A divisor is (value, multiplier, shift, unused), for dividends below 2^31. */
uint divide(uint dividend, uint4 divisor)
{
    return (mul_hi(dividend, divisor.y) + dividend) >> divisor.z;
}

/* A side is (start, row pitch, slice pitch, unused), in units. */
ulong locate(uint index, uint4 width, uint4 height, ulong4 side)
{
    uint row = divide(index, width), slice = divide(row, height);
    return side.x + (index - row * width.x) + (row - slice * height.x) * side.y + slice * side.z;
}

#define COPY_AS(type)                                                                              \
    {                                                                                              \
        type held[UNITS_PER_ITEM];                                                                 \
        for (uint i = 0; i < UNITS_PER_ITEM; i++)                                                  \
            if (first + i * step < count)                                                          \
                held[i] = ((                                                                       \
                    global const type *)from)[locate(first + i * step, width, height, from_side)]; \
        for (uint i = 0; i < UNITS_PER_ITEM; i++)                                                  \
            if (first + i * step < count)                                                          \
                ((global type *)to)[locate(first + i * step, width, height, to_side)] = held[i];   \
    }

kernel void copy_rectangle(global uchar *to, global const uchar *from, ulong4 to_side,
                           ulong4 from_side, uint4 width, uint4 height, uint count, uint unit)
{
    uint step = get_local_size(0);
    uint first = get_group_id(0) * step * UNITS_PER_ITEM + get_local_id(0);
    if (unit == 16)
        COPY_AS(uint4)
    else if (unit == 8)
        COPY_AS(uint2)
    else if (unit == 4)
        COPY_AS(uint)
    else if (unit == 2)
        COPY_AS(ushort)
    else
        COPY_AS(uchar)
}
