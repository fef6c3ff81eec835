/* What all kernels of the primitives share: their scope, and loading and storing elements.
 *
 * A work-item takes ITEMS elements at a time, as ROWS chunks of CHUNK neighbours. Those of a whole
 * work-group make a tile. Only the last tile of a buffer can be partial. */

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#if LIMITS_REGISTERS
#define KERNEL __kernel void /* NVIDIA's assembler drops the limit if it knows the group's size */
#else
/* The hint keeps Intel's CPU runtime from vectorising across work-items. That gains nothing here,
 * and 2026.2 crashes on a choice between two structs. */
#define KERNEL                                                                                     \
    __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1), vec_type_hint(float4))) void
#endif
#define SCOPE                                                                                      \
    const kiln_scope scope = {ARGUMENTS};                                                          \
    const kiln_scope *const s = &scope

#define ITEMS (ROWS * CHUNK)
#define TILE (GROUP * ITEMS)
#define ME ((uint)get_local_id(0))
#define IS_LAST_GROUP (get_group_id(0) == get_num_groups(0) - 1)
#define SPAN_START ((long)get_group_id(0) * s->span)
#define SPAN_END min(SPAN_START + s->span, s->n)

/* A work-item's part of a tile. */
typedef struct {
    long first;
    int stride; /* from one row to the next */
    int left;   /* the elements from `first` on, up to TILE */
} kiln_part;

INLINE kiln_part kiln_part_at(const kiln_scope *s, long first, int stride)
{
    kiln_part part = {first, stride, (int)min(s->n - first, (long)TILE)};
    return part;
}

#define OFFSET(part, item) ((item) / CHUNK * (part).stride + (item) % CHUNK)
#define INDEX(part, item) ((part).first + OFFSET(part, item))
#define EXISTS(part, item) (OFFSET(part, item) < (part).left)

#define WORDS_OF(field) (CHUNK * sizeof(kiln_##field##_type) / sizeof(kiln_##field##_word))
#define CHUNK_OF(field)                                                                            \
    union {                                                                                        \
        kiln_##field##_word words[WORDS_OF(field)];                                                \
        kiln_##field##_type items[CHUNK];                                                          \
    }

#define LOAD_ONE(field) e->field = s->field[i];
#define STORE_ONE(field) s->field[i] = e->field;

#define LOAD_CHUNK(field)                                                                          \
    {                                                                                              \
        CHUNK_OF(field) chunk;                                                                     \
        UNROLL                                                                                     \
        for (int j = 0; j < WORDS_OF(field); j++)                                                  \
            chunk.words[j] = ((__global const kiln_##field##_word *)(s->field + i))[j];            \
        UNROLL                                                                                     \
        for (int j = 0; j < CHUNK; j++)                                                            \
            e[j].field = chunk.items[j];                                                           \
    }

#define STORE_CHUNK(field)                                                                         \
    {                                                                                              \
        CHUNK_OF(field) chunk;                                                                     \
        UNROLL                                                                                     \
        for (int j = 0; j < CHUNK; j++)                                                            \
            chunk.items[j] = e[j].field;                                                           \
        UNROLL                                                                                     \
        for (int j = 0; j < WORDS_OF(field); j++)                                                  \
            ((__global kiln_##field##_word *)(s->field + i))[j] = chunk.words[j];                  \
    }

INLINE void kiln_load_one(const kiln_scope *s, long i, kiln_elements *e){EACH_LOADED(LOAD_ONE)}

INLINE
    void kiln_store_one(const kiln_scope *s, long i, const kiln_elements *e){EACH_STORED(STORE_ONE)}

INLINE void kiln_load_chunk(const kiln_scope *s, long i, kiln_elements *e){EACH_LOADED(LOAD_CHUNK)}

INLINE void kiln_store_chunk(const kiln_scope *s, long i,
                             const kiln_elements *e){EACH_STORED(STORE_CHUNK)}

/* Callers branch once for a tile, and pass `is_whole` as a constant. A whole tile then has no test
 * between its loads, so they are all in flight together. */
INLINE void kiln_load(const kiln_scope *s, kiln_part part, bool is_whole, kiln_elements *e)
{
    UNROLL
    for (int j = 0; j < ITEMS; j++) {
        if (is_whole && j % CHUNK == 0)
            kiln_load_chunk(s, INDEX(part, j), e + j);
        else if (!is_whole && EXISTS(part, j))
            kiln_load_one(s, INDEX(part, j), e + j);
    }
}

INLINE void kiln_store(const kiln_scope *s, kiln_part part, bool is_whole, const kiln_elements *e)
{
    UNROLL
    for (int j = 0; j < ITEMS; j++) {
        if (is_whole && j % CHUNK == 0)
            kiln_store_chunk(s, INDEX(part, j), e + j);
        else if (!is_whole && EXISTS(part, j))
            kiln_store_one(s, INDEX(part, j), e + j);
    }
}

#ifdef COUNTS
INLINE void kiln_report_count(const kiln_scope *s, ulong count)
{
#if COUNTS & 1
    *s->count = count;
#endif
#if COUNTS & 2
    *s->count_buffer = count;
#endif
}
#endif
