/* Having entries uploaded to the remote store. A build only puts a note in the folder's outbox, and
 * the uploader, a background process, does the rest. Without a remote store these do nothing. None
 * can fail a build. */
#ifndef COMPILE_FINISH_UPLOADS_H
#define COMPILE_FINISH_UPLOADS_H

#include "remote/session.h"

enum upload_condition {
    UPLOAD_UNLESS_DELIVERED, /* the entry is finished, and the remote store may have it already */
    UPLOAD_WHEN_FINISHED     /* the entry is pending */
};

/* Adds an entry to the outbox and starts the uploader. Returns whether it was added. */
bool uploads_queue(const struct settings *settings, const struct store *store,
                   const struct digest *key, enum upload_condition condition);

/* Waits until one entry is uploaded, or all if `key` is NULL. Pending entries are not waited for,
 * and nothing is past `deadline`, a time of clock_now(). If the remote store fails, this returns
 * and tells `log`, which may be NULL. */
void uploads_await(const struct settings *settings, const struct store *store,
                   const struct digest *key, double deadline, const struct log *log);

/* Whether the settings allow writing both to the remote store and to the outbox. */
bool uploads_are_allowed(const struct session *session);

/* Starts the uploader, unless it is running or could achieve nothing. `log` may be NULL. */
void uploads_start(const struct session *session, const struct settings *settings,
                   const struct log *log);

#endif
