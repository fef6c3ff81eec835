/* For a build without Redis. No session opens, and each call acts as it does on a failed one. */
#include "remote/listener.h"
#include "remote/remote.h"

static const char reason[] = "the team's store is not used: Kiln was built with KILN_REDIS off";

cl_int session_open(struct session *session, const struct settings *settings,
                    const struct store *store)
{
    (void)store;
    *session = (struct session){.settings = &settings->remote};
    return error_set(&session->error, KILN_CACHE_ERROR, "%s", reason);
}

cl_int session_check_pause(struct session *session)
{
    return session->error.code;
}

const char *session_write_error(const struct session *session)
{
    return error_text(&session->error);
}

void session_close(struct session *session)
{
    error_clear(&session->error);
}

enum remote_find remote_fetch(struct session *session, const struct digest *key,
                              struct buffer *file, struct entry *entry)
{
    (void)session, (void)key, (void)file, (void)entry;
    return REMOTE_ABSENT;
}

const char *remote_fault(enum remote_find find)
{
    (void)find;
    return reason;
}

bool remote_upload(struct session *session, const struct digest *key, struct bytes file,
                   const struct entry *entry)
{
    (void)session, (void)key, (void)file, (void)entry;
    return false;
}

void remote_renew(struct session *session, const struct digest *key)
{
    (void)session, (void)key;
}

enum lease remote_lease_find(struct session *session, const struct digest *key)
{
    (void)session, (void)key;
    return LEASE_NONE;
}

enum lease remote_lease_take(struct session *session, const struct digest *key)
{
    return remote_lease_find(session, key);
}

void remote_lease_renew(struct session *session, const struct digest *key)
{
    (void)session, (void)key;
}

void remote_lease_end(struct session *session, const struct digest *key)
{
    (void)session, (void)key;
}

struct connection *listener_open(const struct session *session, struct error *error)
{
    (void)session;
    error_set(error, KILN_CACHE_ERROR, "needs Redis, which this build lacks");
    return NULL;
}

bool listener_next(struct connection *listener, double deadline, struct announcement *announcement,
                   struct error *error)
{
    (void)listener, (void)deadline, (void)announcement, (void)error;
    return false;
}

bool listener_ping(struct connection *listener, double deadline, struct announcement *announcement,
                   struct error *error)
{
    return listener_next(listener, deadline, announcement, error);
}

void listener_close(struct connection *listener)
{
    (void)listener;
}
