/* A compile whose result is checked to be the code that its plan's keys describe. */
#include "compile/native/guarded.h"

#include "cache/scan/option_list.h"
#include "cache/scan/path_watch.h"
#include "compile/native/driver_cache.h"

#include <stdatomic.h>
#include <string.h>

/* A lasting option is one that the driver keeps from one compile to the next (driver.h). This is a
 * digest of the one that the process's first compile had; zero before that. */
static _Atomic uint64_t first_lasting_option;
static atomic_bool has_mixed_lasting_options;

/* Whether the compiles so far, and this one, have not all had the same lasting option. The driver
 * then applies one compile's to the others. */
static bool mixes_lasting_options(const struct plan *plan)
{
    const char *name = backend_driver(plan->backend)->process_wide_option;
    if (!name)
        return false;
    struct buffer all = {0};
    struct bytes rest = plan->request->options;
    for (struct build_option option; option_next(&rest, &option);)
        if (bytes_start_with(option.text, name))
            buffer_add(&all, option.text);
    struct digest digest = digest_of(buffer_bytes(&all));
    buffer_free(&all);
    uint64_t own, first = 0;
    memcpy(&own, digest.bytes, sizeof own);
    if (!atomic_compare_exchange_strong(&first_lasting_option, &first, own) && first != own)
        atomic_store(&has_mixed_lasting_options, true);
    return atomic_load(&has_mixed_lasting_options);
}

static bool compiler_has_changed(const struct backend *backend)
{
    bool has_changed = false;
    for (size_t i = 0; i < backend->target_count && !has_changed; i++)
        has_changed = !target_is_current(backend->targets[i], backend->cl);
    return has_changed;
}

const char *guarded_compile(const struct plan *plan, const struct given_handles *given,
                            cl_program *program, struct buffer *logs, struct error *error)
{
    struct path_watch watch;
    path_watch_start(&watch, buffer_bytes(&plan->scan.tried_paths));

    struct buffer marked = {0};
    driver_cache_mark_options(plan, buffer_bytes(&watch.stamps), mixes_lasting_options(plan),
                              &marked);
    struct given_handles handles = given ? *given : (struct given_handles){0};
    handles.marked_options = marked.data;
    *program = NULL;
    if (marked.failed)
        error_out_of_memory(error);
    else
        compiler_run(plan->backend, plan->request, &handles, program, logs, error);
    buffer_free(&marked);

    /* The watch covers the second scan too, so that this finds what the compiler found. */
    bool has_same_headers = !plan_bypass_reason(plan) && plan_still_holds(plan);
    has_same_headers &= path_watch_end(&watch);
    if (!has_same_headers)
        return GUARDED_HEADER_CHANGED;
    if (mixes_lasting_options(plan))
        return "the driver may have kept an option of another build";
    return compiler_has_changed(plan->backend) ? "the driver's compiler has changed" : NULL;
}
