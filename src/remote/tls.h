/* TLS on a connection, where hiredis was built with it. */
#ifndef REMOTE_TLS_H
#define REMOTE_TLS_H

#include "base/settings.h"

#include <hiredis/hiredis.h>

extern const bool tls_is_available;

/* On a socket that is connecting and does not block. The certificate must be for the peer's host.
 * The deadline is extended by the time that it takes to read the trusted certificates. */
cl_int tls_start(redisContext *redis, const struct peer *peer,
                 const struct remote_settings *settings, double *deadline, struct error *error);

/* redisBufferRead(), for a connection with or without TLS. */
int tls_read(redisContext *redis);

/* Whether bytes have been decrypted that poll() would not show. */
bool tls_has_bytes(const redisContext *redis);

#endif
