/* A tuning's result, as the caller sees it and as it is stored. */
#include "algo/tune/tuner.h"

#include <stdio.h>
#include <stdlib.h>

#define LONGEST_TEXT 96

static void destroy(void *object)
{
    struct result *result = object;
    for (size_t i = 0; i < result->shown.candidate_count; i++) {
        buffer_free(&result->entrants[i].label);
        buffer_free(&result->entrants[i].reason);
        buffer_free(&result->entrants[i].values);
    }
    free(result->entrants);
    free(result->list);
}

static const kiln_object_kind result_kind = {sizeof result_kind, sizeof(struct result), destroy};

struct result *result_create(kiln *k, size_t count)
{
    struct result *result = kiln_object_create(k, &result_kind);
    if (!result)
        return NULL;
    result->entrants = calloc(count, sizeof *result->entrants);
    result->list = calloc(count, sizeof(kiln_candidate *));
    if (!result->entrants || !result->list) {
        report_out_of_memory(k, "kiln_tune");
        kiln_release(k, result);
        return NULL;
    }
    result->shown = (kiln_tuning){.candidates = result->list, .candidate_count = count};
    return result;
}

cl_int result_publish(kiln *k, struct result *result)
{
    for (size_t i = 0; i < result->shown.candidate_count; i++) {
        struct entrant *entrant = &result->entrants[i];
        entrant->shown.index = i;
        entrant->shown.count = result->shown.candidate_count;
        entrant->shown.label = buffer_text(&entrant->label);
        entrant->shown.values = BUFFER_ITEMS(&entrant->values, long);
        entrant->shown.reason = "";
        result->list[i] = &entrant->shown;
        if (entrant->label.failed || entrant->values.failed)
            report_out_of_memory(k, "kiln_tune");
    }
    return kiln_status(k);
}

/* Only a place in the list is stored, so no record can bring values of its own. */
bool winner_store(kiln *k, const char *subject, size_t winner, const char *seal)
{
    char text[LONGEST_TEXT];
    snprintf(text, sizeof text, "%zu %s", winner, seal);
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
        (size_t)snprintf(stored.seal, sizeof stored.seal, "%s", end + 1) < sizeof stored.seal)
        stored.index = index;
    return stored;
}
