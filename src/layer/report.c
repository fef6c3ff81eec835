/* Telling the user what became of each build. */
#include "layer/report.h"

#include "base/clock.h"
#include "compile/build.h"
#include "formats/tally.h"
#include "layer/layer.h"
#include "os/process.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

/* A copy, because the application may change its environment. */
static char tally[PATH_MAX];
static pid_t started_in;

static void count(enum tally_event event, double spent, double saved)
{
    if (tally[0])
        tally_append(tally, event, spent, saved);
}

void report_start(void)
{
    const char *path = settings_variable(TALLY_VARIABLE);
    snprintf(tally, sizeof tally, "%s", path ? path : "");
    started_in = getpid();
    count(TALLY_LOADED, 0, 0);
}

void report_end(void)
{
    if (started_in == getpid())
        count(TALLY_ENDED, 0, 0);
    started_in = 0;
}

void report_name(struct buffer *name)
{
    static atomic_size_t builds;
    buffer_format(name, "<%s %zu>", os_program_name(), atomic_fetch_add(&builds, 1) + 1);
}

void report_build(const struct plan *plan, const struct built *built, double start)
{
    static const enum tally_event events[] = {
        [KILN_MISS] = TALLY_MISS, [KILN_HIT] = TALLY_HIT, [KILN_BYPASS] = TALLY_BYPASS};
    double seconds = clock_now() - start;
    count(events[built->outcome], seconds, build_seconds_saved(built, seconds));
    /* By these, `kiln exec` knows which entries are this program's. */
    for (size_t i = 0; tally[0] && built->outcome != KILN_BYPASS && i < plan->backend->target_count;
         i++)
        tally_append_key(tally, digest_name(&plan->items[i].key).text);
}

void report_bypass(const char *reason, double start)
{
    double seconds = clock_now() - start;
    struct buffer name = {0};
    report_name(&name);
    build_trace(&layer_settings, (struct trace_span){.name = buffer_bytes(&name),
                                                     .start = start,
                                                     .seconds = seconds,
                                                     .outcome = reason ? "bypass" : NULL,
                                                     .reason = reason});
    if (reason) {
        count(TALLY_BYPASS, seconds, 0);
        log_info(&layer_settings.log, "bypass: %s: %s (%.1f ms)", buffer_text(&name), reason,
                 seconds * 1e3);
    }
    buffer_free(&name);
}
