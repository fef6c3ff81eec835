/* For a hiredis without TLS. A connection that needs it is refused, never made in the clear. */
#include "remote/tls.h"

const bool tls_is_available = false;

cl_int tls_start(redisContext *redis, const struct peer *peer,
                 const struct remote_settings *settings, double *deadline, struct error *error)
{
    (void)redis, (void)peer, (void)settings, (void)deadline;
    return error_set(error, KILN_CACHE_ERROR, "needs TLS, which this build lacks");
}

int tls_read(redisContext *redis)
{
    return redisBufferRead(redis);
}

bool tls_has_bytes(const redisContext *redis)
{
    (void)redis;
    return false;
}
