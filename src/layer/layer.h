/* The layer's global state, which is set when a loader starts the layer. */
#ifndef LAYER_LAYER_H
#define LAYER_LAYER_H

#include "base/settings.h"

#include <CL/cl_icd.h>

#define EXPORTED __attribute__((visibility("default")))

/* The next layer, or the drivers. The layer calls OpenCL through nothing else. Entries that the
 * loader lacks are NULL. */
extern cl_icd_dispatch next;

extern struct settings layer_settings;

/* Whether this thread's call comes from libkiln, which caches and traces its own work. */
bool layer_stands_aside(void);

/* For libkiln, which looks it up by name. */
EXPORTED void kiln_layer_stand_aside(bool aside);

#endif
