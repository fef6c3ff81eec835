/* A pass of radix_counted.cl, for a CPU. */

/* Digits are worked out for this many keys at a time, in a loop that the compiler vectorises. */
#define BLOCK 256

INLINE int kiln_find_digits(const kiln_scope *s, __global const kiln_bits *keys, long start,
                            long end, uchar *digits)
{
    const int size = min(end - start, (long)BLOCK);
    for (int j = 0; j < size; j++)
        digits[j] = kiln_digit((keys + start)[j], s->pass);
    return size;
}

/* Equal digits in a row would wait for each other's counts, so ROWS tables take turns. */
KERNEL kiln_count(PARAMETERS)
{
    SCOPE;
    __global const kiln_bits *keys = kiln_side_of(s, kiln_is_in_scratch(s)).keys;
    uint counts[ROWS][BINS] = {{0}};
    const long end = SPAN_END;
    for (long start = SPAN_START; start < end; start += BLOCK) {
        uchar digits[BLOCK];
        int size = kiln_find_digits(s, keys, start, end, digits), j = 0;
        for (; j + ROWS <= size; j += ROWS) {
            UNROLL
            for (int row = 0; row < ROWS; row++)
                counts[row][digits[j + row]]++;
        }
        for (; j < size; j++)
            counts[0][digits[j]]++;
    }
    for (uint bin = 0; bin < BINS; bin++) {
        for (int row = 1; row < ROWS; row++)
            counts[0][bin] += counts[row][bin];
        BIN_ROW(bin)[get_group_id(0)] = counts[0][bin];
    }
    for (long i = SPAN_START; i < end && s->pass == 0; i++)
        kiln_number_value(s, i);
}

/* Keys wait in a line for each bin, and leave it together. Written one by one, keys such as 0, 1,
 * 2, ... go to 256 places that compete for the same few lines of the processor's cache. */
#define LINE (HAS_VALUES || KEY_SIZE == 8 ? 16 : 32)
#define VALUES_WAIT (HAS_VALUES && sizeof(kiln_payload) <= 8)

/* The processor cannot follow 256 streams by itself. OpenCL's prefetch() is for reading. */
#if defined(__x86_64__) || defined(__aarch64__)
#define PREFETCH_TO_WRITE(address) __builtin_prefetch((const void *)(size_t)(address), 1, 2)
#else
#define PREFETCH_TO_WRITE(address)
#endif

typedef struct {
    kiln_bits keys[LINE];
} kiln_key_line;

typedef struct {
    kiln_payload values[VALUES_WAIT ? LINE : 1];
} kiln_value_line;

typedef struct {
    kiln_key_line keys[BINS];
    kiln_value_line values[VALUES_WAIT ? BINS : 1];
} kiln_lines;

INLINE void kiln_write_line(const kiln_lines *lines, uint bin, kiln_side to, kiln_value start)
{
    *(__global kiln_key_line *)(to.keys + start) = lines->keys[bin];
    UNROLL
    for (int j = 0; j < LINE; j += 64 / KEY_SIZE)
        PREFETCH_TO_WRITE(to.keys + start + LINE + j);
    if (VALUES_WAIT) {
        *(__global kiln_value_line *)(to.values + start) = lines->values[bin];
        PREFETCH_TO_WRITE(to.values + start + LINE);
    }
}

/* For the first and the last line of a bin, which it shares with its neighbours. */
INLINE void kiln_write_part(const kiln_lines *lines, uint bin, kiln_side to, kiln_value start,
                            kiln_value end)
{
    for (kiln_value place = start; place < end; place++) {
        to.keys[place] = lines->keys[bin].keys[place % LINE];
        if (VALUES_WAIT)
            to.values[place] = lines->values[bin].values[place % LINE];
    }
}

KERNEL kiln_scatter(PARAMETERS)
{
    SCOPE;
    __local kiln_value room[GROUP_SCAN_ROOM], starts[BINS];
    if (IS_SKIPPED(s->pass))
        return;
    const bool is_in_scratch = kiln_is_in_scratch(s);
    const kiln_side from = kiln_side_of(s, is_in_scratch), to = kiln_side_of(s, !is_in_scratch);
    kiln_lines lines __attribute__((aligned(64)));
    kiln_value places[BINS];
    kiln_find_starts(s, room, starts);
    for (uint bin = 0; bin < BINS; bin++)
        places[bin] = starts[bin];
    const long end = SPAN_END;
    for (long start = SPAN_START; start < end; start += BLOCK) {
        uchar digits[BLOCK];
        const long size = kiln_find_digits(s, from.keys, start, end, digits);
        for (long j = 0; j < size; j++) {
            const uint bin = digits[j];
            const kiln_value place = places[bin]++;
            lines.keys[bin].keys[place % LINE] = from.keys[start + j];
            if (VALUES_WAIT)
                lines.values[bin].values[place % LINE] = from.values[start + j];
            else if (HAS_VALUES)
                to.values[place] = from.values[start + j];
            if (__builtin_expect(place % LINE < LINE - 1, true))
                continue;
            if (place - (LINE - 1) >= starts[bin])
                kiln_write_line(&lines, bin, to, place - (LINE - 1));
            else
                kiln_write_part(&lines, bin, to, starts[bin], place + 1);
        }
    }
    for (uint bin = 0; bin < BINS; bin++)
        kiln_write_part(&lines, bin, to, max(starts[bin], places[bin] / LINE * LINE), places[bin]);
}
