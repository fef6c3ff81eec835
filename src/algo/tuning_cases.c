/* The tuning cases of all algorithms, in the order in which `kiln tune` runs them. */
#include "algo/filter/tuned.h"
#include "algo/filter/workload.h"
#include "algo/matrix/tuned.h"
#include "algo/matrix/workload.h"

static const struct {
    const struct tuning_case *cases; /* the last has no name */
    case_runner *run;
} algorithms[] = {{filter_cases, filter_workload_run}, {matrix_cases, matrix_workload_run}};

/* `index` counts only the cases that the device can run. */
static const struct tuning_case *case_at(const kiln *k, size_t index, case_runner **run)
{
    for (size_t i = 0; i < COUNT_OF(algorithms); i++) {
        *run = algorithms[i].run;
        for (const struct tuning_case *each = algorithms[i].cases; each->name; each++)
            if ((each->type != KILN_DOUBLE || kiln_device_describe(k)->has_double) && index-- == 0)
                return each;
    }
    return NULL;
}

const char *kiln_tune_case_name(kiln *k, size_t index)
{
    case_runner *run;
    const struct tuning_case *found = report_status(k) ? NULL : case_at(k, index, &run);
    return found ? found->name : NULL;
}

const kiln_tuning *kiln_tune_case(kiln *k, const char *name, kiln_candidate_visitor *progress,
                                  void *user_data)
{
    if (kiln_wait(k))
        return NULL;
    case_runner *run;
    const struct tuning_case *each;
    for (size_t i = 0; name && (each = case_at(k, i, &run)); i++)
        if (strcmp(each->name, name) == 0)
            return case_tune(k, each, run, progress, user_data);
    struct error error = {0};
    error_set(&error, CL_INVALID_VALUE, "this device has no case '%s'", name ? name : "");
    report_error(k, __func__, &error);
    return NULL;
}
