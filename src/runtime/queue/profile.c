/* The summary of a kiln's commands. */
#include "runtime/queue/profile.h"

#include "base/printable.h"
#include "runtime/queue/queue.h"

#include <inttypes.h>
#include <stdlib.h>

struct tally *profile_tally(kiln *k, const char *operation, const char *kernel)
{
    const char *name = kernel ? kernel : operation;
    /* A kernel's key includes the NUL, so that it differs from an operation's of the same name. */
    size_t length = strlen(name), key_size = length + (kernel != NULL);
    struct tally *tally;
    HASH_FIND(hh, k->profile.tallies, name, key_size, tally);
    if (tally || !(tally = calloc(1, sizeof *tally + length + 1)))
        return tally;
    tally->row.name = memcpy(tally->name, name, length + 1);
    tally->row.is_kernel = kernel != NULL;
    HASH_ADD_KEYPTR(hh, k->profile.tallies, tally->name, key_size, tally);
    if (TABLE_ADDED(tally))
        return tally;
    free(tally);
    return NULL;
}

void profile_count(struct tally *tally, size_t bytes, struct timing timing)
{
    kiln_profile_row *row = &tally->row;
    row->count++;
    row->bytes += bytes;
    if (!timing.is_known)
        return;
    double seconds = timing_seconds(timing);
    if (row->timed_count++ == 0 || seconds < row->min_seconds)
        row->min_seconds = seconds;
    if (seconds > row->max_seconds)
        row->max_seconds = seconds;
    row->total_seconds += seconds;
    row->mean_seconds = row->total_seconds / (double)row->timed_count;
    tally->timed_bytes += bytes;
    if (row->total_seconds > 0)
        row->bytes_per_second = (double)tally->timed_bytes / row->total_seconds;
}

void profile_free(kiln *k)
{
    struct tally *tally = k->profile.tallies;
    HASH_CLEAR(hh, k->profile.tallies);
    for (struct tally *next; tally; tally = next) {
        next = tally->hh.next;
        free(tally);
    }
    buffer_free(&k->profile.rows);
    buffer_free(&k->profile.text);
}

static cl_int catch_up(kiln *k, const char *operation)
{
    cl_int status = state_check(k);
    if (!status && !k->settings.profile)
        return state_fail(k, operation, CL_INVALID_OPERATION,
                          "the kiln was not opened with .profile = true");
    return status ? status : queue_wait_all(k, operation);
}

static int longest_first(const void *left, const void *right)
{
    const kiln_profile_row *a = *(const kiln_profile_row *const *)left;
    const kiln_profile_row *b = *(const kiln_profile_row *const *)right;
    if (a->total_seconds != b->total_seconds)
        return a->total_seconds > b->total_seconds ? -1 : 1;
    return strcmp(a->name, b->name);
}

static const kiln_profile_row *const *list_rows(kiln *k, const char *operation)
{
    if (catch_up(k, operation))
        return NULL;
    struct buffer *rows = &k->profile.rows;
    buffer_free(rows);
    for (const struct tally *tally = k->profile.tallies; tally; tally = tally->hh.next) {
        const kiln_profile_row *row = &tally->row;
        if (row->count)
            buffer_append(rows, &row, sizeof row);
    }
    const kiln_profile_row *end = NULL;
    buffer_append(rows, &end, sizeof end);
    if (rows->failed) {
        state_out_of_memory(k, operation);
        return NULL;
    }
    qsort(rows->data, rows->size / sizeof end - 1, sizeof end, longest_first);
    return BUFFER_ITEMS(rows, const kiln_profile_row *);
}

const kiln_profile_row *const *kiln_profile(kiln *k)
{
    return list_rows(k, __func__);
}

static void add_cell(struct buffer *text, bool is_known, double value)
{
    if (is_known)
        buffer_format(text, " %11.3f", value);
    else
        buffer_format(text, " %11s", "-");
}

static void add_line(struct buffer *text, int width, const kiln_profile_row *row)
{
    printable_format(text, "%-*s %9" PRIu64, width, row->name, row->count);
    const double times[] = {row->total_seconds, row->mean_seconds, row->min_seconds,
                            row->max_seconds};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        add_cell(text, row->timed_count, times[i] * 1e3);
    add_cell(text, row->bytes, (double)row->bytes * 1e-6);
    add_cell(text, row->bytes_per_second > 0, row->bytes_per_second * 1e-9);
    buffer_add_text(text, "\n");
}

const char *kiln_profile_text(kiln *k)
{
    const kiln_profile_row *const *rows = list_rows(k, __func__);
    if (!rows)
        return "";
    size_t width = strlen("name");
    for (size_t i = 0; rows[i]; i++)
        if (strlen(rows[i]->name) > width)
            width = strlen(rows[i]->name);
    struct buffer *text = &k->profile.text;
    buffer_free(text);
    buffer_format(text, "%-*s %9s %11s %11s %11s %11s %11s %11s\n", (int)width, "name", "count",
                  "total ms", "mean ms", "min ms", "max ms", "MB", "GB/s");
    for (size_t i = 0; rows[i]; i++)
        add_line(text, (int)width, rows[i]);
    return text->failed && state_out_of_memory(k, __func__) ? "" : buffer_text(text);
}

cl_int kiln_profile_reset(kiln *k)
{
    cl_int status = catch_up(k, __func__);
    if (status)
        return status;
    for (struct tally *tally = k->profile.tallies; tally; tally = tally->hh.next) {
        tally->row = (kiln_profile_row){.name = tally->name, .is_kernel = tally->row.is_kernel};
        tally->timed_bytes = 0;
    }
    return CL_SUCCESS;
}
