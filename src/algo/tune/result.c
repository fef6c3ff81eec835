/* A tuning's result, as the caller sees it and as it is stored. */
#include "algo/tune/result.h"

#include <stdio.h>
#include <stdlib.h>

#define LONGEST_TEXT 96

static void destroy(void *object)
{
    struct tune_result *result = object;
    for (size_t i = 0; i < result->info.candidate_count; i++) {
        buffer_free(&result->candidates[i].label);
        buffer_free(&result->candidates[i].reason);
        ARRAY_FREE(&result->candidates[i].values);
    }
    free(result->candidates);
    free(result->list);
}

static const kiln_object_kind result_kind = {sizeof result_kind, sizeof(struct tune_result),
                                             destroy};

struct tune_result *result_create(kiln *k, size_t count)
{
    struct tune_result *result = kiln_object_create(k, &result_kind);
    if (!result)
        return NULL;
    result->candidates = calloc(count, sizeof *result->candidates);
    result->list = calloc(count, sizeof(kiln_candidate *));
    if (!result->candidates || !result->list) {
        report_out_of_memory(k, "kiln_tune");
        kiln_release(k, result);
        return NULL;
    }
    result->info = (kiln_tuning){.candidates = result->list, .candidate_count = count};
    return result;
}

cl_int result_publish(kiln *k, struct tune_result *result)
{
    for (size_t i = 0; i < result->info.candidate_count; i++) {
        struct tune_candidate *candidate = &result->candidates[i];
        candidate->info.index = i;
        candidate->info.count = result->info.candidate_count;
        candidate->info.label = buffer_text(&candidate->label);
        candidate->info.values = candidate->values.items;
        candidate->info.reason = "";
        result->list[i] = &candidate->info;
        if (candidate->label.failed || candidate->values.failed)
            report_out_of_memory(k, "kiln_tune");
    }
    return kiln_status(k);
}

bool winner_store(kiln *k, const char *subject, size_t winner, const char *fingerprint)
{
    char text[LONGEST_TEXT];
    snprintf(text, sizeof text, "%zu %s", winner, fingerprint);
    return kiln_tuning_write(k, subject, text);
}

struct stored_winner winner_load(kiln *k, const char *subject, size_t count)
{
    struct stored_winner stored = {NO_WINNER, ""};
    char text[LONGEST_TEXT], *end;
    if (!kiln_tuning_read(k, subject, text, sizeof text) || text[0] < '0' || text[0] > '9')
        return stored;
    unsigned long index = strtoul(text, &end, 10);
    if (index < count && *end == ' ' &&
        (size_t)snprintf(stored.fingerprint, sizeof stored.fingerprint, "%s", end + 1) <
            sizeof stored.fingerprint)
        stored.index = index;
    return stored;
}
