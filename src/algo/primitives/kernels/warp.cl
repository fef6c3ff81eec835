/* Operations across the 32 work-items of a warp, in PTX. All of them must take part. */

#define WARPS (GROUP / 32)
#define WARP (ME / 32)
#define LANE (ME % 32)
#define LANES_BELOW ((1U << LANE) - 1)
#define LANES_ABOVE (~1U << LANE)

INLINE uint kiln_word_of_lane(uint word, uint lane)
{
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(lane));
    return word;
}

/* A lane that has none so far below it keeps its own word. */
INLINE uint kiln_word_below(uint word, uint distance)
{
    __asm__ volatile("shfl.sync.up.b32 %0, %0, %1, 0, -1;" : "+r"(word) : "r"(distance));
    return word;
}

/* A bit for each lane where `flag` is not zero. */
INLINE uint kiln_ballot(uint flag)
{
    __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; vote.sync.ballot.b32 %0, p, -1; }"
                     : "+r"(flag));
    return flag;
}

/* Sets the register `lanes` to those that agree with this one on `bit` of the word. The complement
 * is a multiplication by -1 and an addition, because the units for logic are the busy ones. */
#define AGREE(lanes, bit)                                                                          \
    "and.b32 " lanes ", %0, " bit "; setp.ne.u32 p, " lanes ", 0;"                                 \
    "vote.sync.ballot.b32 " lanes ", p, -1; @!p mad.lo.s32 " lanes ", " lanes ", %1, %1;"
#define AND_ALL "lop3.b32 all, all, one, two, 0x80;"

/* A bit for each lane whose low byte equals this one's. It takes half the time of PTX's own match.
 * `ones` must have all bits set, in a way that the compiler cannot know. */
INLINE uint kiln_match_byte(uint word, uint ones)
{
    /* clang-format off */
    __asm__ volatile("{ .reg .pred p; .reg .b32 all, one, two;"
                     AGREE("all", "1") AGREE("one", "2") AGREE("two", "4") AND_ALL
                     AGREE("one", "8") AGREE("two", "16") AND_ALL
                     AGREE("one", "32") AGREE("two", "64") AND_ALL
                     AGREE("one", "128") "and.b32 %0, all, one; }" : "+r"(word) : "r"(ones));
    /* clang-format on */
    return word;
}

/* Four of the eight bytes of two words, as the digits of `choice` number them. The compiler does
 * not see through this, so what is packed with it really takes fewer registers. */
INLINE uint kiln_choose_bytes(uint low, uint high, uint choice)
{
    __asm__ volatile("prmt.b32 %0, %0, %1, %2;" : "+r"(low) : "r"(high), "r"(choice));
    return low;
}

/* Orders the lanes' accesses to memory. */
INLINE void kiln_warp_barrier(void)
{
    __asm__ volatile("bar.warp.sync -1;" ::: "memory");
}

/* Item `j` of an array of bytes or of halves that is packed into words. */
INLINE void kiln_set_byte(uint *words, int j, uint byte)
{
    words[j / 4] =
        j % 4 ? kiln_choose_bytes(words[j / 4], byte, 0x3210 + ((4 - j % 4) << j % 4 * 4)) : byte;
}

INLINE uint kiln_get_byte(const uint *words, int j)
{
    return kiln_choose_bytes(words[j / 4], 0, 0x4440 + j % 4);
}

INLINE void kiln_set_half(uint *words, int j, uint number)
{
    words[j / 2] = j % 2 ? kiln_choose_bytes(words[j / 2], number, 0x5410) : number;
}

INLINE uint kiln_get_half(const uint *words, int j)
{
    return kiln_choose_bytes(words[j / 2], 0, j % 2 ? 0x4432 : 0x4410);
}
