/* Telling the user what became of each build: in the tally, the log and the trace. */
#ifndef LAYER_REPORT_H
#define LAYER_REPORT_H

#include "compile/built.h"
#include "compile/key/plan.h"

void report_start(void);

/* Tells `kiln exec` that this process has waited for its entries. */
void report_end(void);

/* Appends a name for the process's next build, such as "<ffmpeg 3>". */
void report_name(struct buffer *name);

/* For a build that began at `start` and went through the cache, which logs and traces it. */
void report_build(const struct plan *plan, const struct built *built, double start);

/* For a build that was left to the driver. A NULL reason means that there was nothing to cache. */
void report_bypass(const char *reason, double start);

#endif
