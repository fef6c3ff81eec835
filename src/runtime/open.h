/* Opening a kiln. */
#ifndef RUNTIME_OPEN_H
#define RUNTIME_OPEN_H

#include "runtime/state.h"

/* As kiln_open(), with the failure left in `error`. */
kiln *open_kiln(const kiln_options *options, struct error *error);

#endif
