/* Unsigned, so that many digits may overflow. */
__kernel void append(__global uint *number, int digit)
{
    *number = *number * 10 + digit;
}
