/* The public kiln_profile functions: the profile as sorted rows or as a table. */
#include "base/printable.h"
#include "runtime/queue/profile.h"
#include "runtime/queue/queue.h"

#include <inttypes.h>

static cl_int wait_for_commands(kiln *k, const char *operation)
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
    if (wait_for_commands(k, operation))
        return NULL;
    ARRAY_FREE(&k->profile.rows);
    for (const struct profile_entry *entry = k->profile.entries; entry; entry = entry->hh.next)
        if (entry->row.count)
            ARRAY_PUSH(&k->profile.rows, &entry->row);
    if (!ARRAY_PUSH(&k->profile.rows, NULL)) {
        state_out_of_memory(k, operation);
        return NULL;
    }
    qsort(k->profile.rows.items, k->profile.rows.count - 1, sizeof *k->profile.rows.items,
          longest_first);
    return k->profile.rows.items;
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
    cl_int status = wait_for_commands(k, __func__);
    if (status)
        return status;
    for (struct profile_entry *entry = k->profile.entries; entry; entry = entry->hh.next) {
        entry->row = (kiln_profile_row){.name = entry->name, .is_kernel = entry->row.is_kernel};
        entry->timed_bytes = 0;
    }
    return CL_SUCCESS;
}
