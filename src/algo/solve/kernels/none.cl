/* What stands in for a preconditioner when there is none. */

__kernel IN_GROUPS void copy_scaled(__global reals *vectors, uint4 shape, uint from, uint to,
                                    real factor)
{
    struct share share = share_of(shape, get_group_id(0));
    for (size_t i = share.first; i < share.end; i += GROUP)
        vectors[to * share.stride + i] = factor * vectors[from * share.stride + i];
}
