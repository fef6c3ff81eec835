/* Tuning Kiln's own kernels, and finding their winners again. */
#include "algo/tune/tuner.h"

#include "runtime/program/fingerprint.h"

bool case_is_for_gpu(const kiln *k)
{
    return !(kiln_device_describe(k)->type & CL_DEVICE_TYPE_CPU);
}

static const struct tuning_case *case_at(const kiln *k, size_t index)
{
    const struct tuning_case *const families[] = {filter_cases, solve_cases};
    for (size_t i = 0; i < COUNT_OF(families); i++)
        for (const struct tuning_case *own = families[i]; own->name; own++)
            if ((own->type != KILN_DOUBLE || kiln_device_describe(k)->has_double) && index-- == 0)
                return own;
    return NULL;
}

const char *kiln_tune_case_name(kiln *k, size_t index)
{
    const struct tuning_case *own = report_status(k) ? NULL : case_at(k, index);
    return own ? own->name : NULL;
}

static size_t count_lines(struct bytes text)
{
    size_t count = 0;
    for (struct bytes line; bytes_split(&text, '\n', &line);)
        count++;
    return count;
}

/* The fingerprint of a program that is never built, and lists the candidates. The kernels' texts
 * are left out, so that a winner outlives a release that edits them. */
static void make_seal(kiln *k, const struct buffer *labels, char seal[65])
{
    seal[0] = '\0';
    if (!labels->failed)
        program_fingerprint(k, KILN_PROGRAM_OPTIONS(.source = labels->data), seal);
}

size_t case_winner(kiln *k, const struct tuning_case *own)
{
    struct stored_winner stored = winner_load(k, own->name, KILN_MOST_CANDIDATES);
    if (stored.index == NO_WINNER || stored.index == 0)
        return 0;
    struct buffer labels = {0};
    char seal[65];
    own->family->list(k, own, &labels);
    make_seal(k, &labels, seal);
    bool holds = seal[0] && strcmp(seal, stored.seal) == 0 &&
                 stored.index < count_lines(buffer_bytes(&labels));
    buffer_free(&labels);
    return holds ? stored.index : 0;
}

static struct result *list_candidates(kiln *k, const struct tuning_case *own, char seal[65])
{
    struct buffer labels = {0};
    own->family->list(k, own, &labels);
    make_seal(k, &labels, seal);
    if (labels.failed)
        report_out_of_memory(k, "kiln_tune_case");
    struct bytes rest = buffer_bytes(&labels), line;
    struct result *result = result_create(k, count_lines(rest));
    for (size_t i = 0; result && bytes_split(&rest, '\n', &line); i++)
        buffer_add(&result->entrants[i].label, line);
    if (result)
        result_publish(k, result);
    buffer_free(&labels);
    return result;
}

static const struct tuning_case *find_case(const kiln *k, const char *name, struct error *error)
{
    const struct tuning_case *own;
    for (size_t i = 0; name && (own = case_at(k, i)); i++)
        if (strcmp(own->name, name) == 0)
            return own;
    error_set(error, CL_INVALID_VALUE, "this device has no case '%s'", name ? name : "");
    return NULL;
}

const kiln_tuning *kiln_tune_case(kiln *k, const char *name, kiln_candidate_visitor *progress,
                                  void *user_data)
{
    if (kiln_wait(k))
        return NULL;
    struct error error = {0};
    char seal[65];
    const struct tuning_case *own = find_case(k, name, &error);
    struct result *result = own ? list_candidates(k, own, seal) : NULL;
    kiln *trial = result ? kiln_trial_sibling(k) : NULL;
    if (trial)
        own->family->run(
            own, &(struct race){.trial = trial, .progress = progress, .user_data = user_data},
            result, &error);
    kiln_close(trial);
    if (report_error(k, __func__, &error) || !result || !result->shown.winner) {
        kiln_release(k, result);
        return NULL;
    }
    result->shown.is_stored = winner_store(k, own->name, result->shown.winner->index, seal);
    return &result->shown;
}
