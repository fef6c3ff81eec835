/* The events that a kiln owns. */
#ifndef RUNTIME_QUEUE_EVENT_H
#define RUNTIME_QUEUE_EVENT_H

#include "runtime/state.h"

/* Takes over one reference to a command's event, also if it fails. */
cl_int event_own(kiln *k, const char *operation, cl_event event);

bool event_is_owned(const kiln *k, cl_event event);

/* Fails the user events that are still open. */
void event_abandon_all(kiln *k);

#endif
