/* TLS through hiredis_ssl. The OpenSSL objects are made here, because those that hiredis makes
 * accept a trusted certificate for any host. */
#include "base/clock.h"
#include "remote/sigpipe.h"
#include "remote/tls.h"

#include <errno.h>
#include <hiredis/hiredis_ssl.h>
#include <math.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <poll.h>
#include <string.h>

const bool tls_is_available = true;

static bool expect_host(SSL *ssl, const char *host)
{
    SSL_set_hostflags(ssl, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    /* An address may not be sent as the server's name. */
    return X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), host) ||
           (host[0] && X509_VERIFY_PARAM_set1_host(SSL_get0_param(ssl), host, 0) &&
            SSL_set_tlsext_host_name(ssl, host));
}

static SSL *prepare(const struct peer *peer, const char *authority_file, struct error *error)
{
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    SSL *ssl = NULL;
    if (context && !(authority_file[0] ? SSL_CTX_load_verify_file(context, authority_file)
                                       : SSL_CTX_set_default_verify_paths(context)))
        error_set(error, KILN_CACHE_ERROR, "cannot be verified: no certificate can be read from %s",
                  authority_file[0] ? authority_file : "the system");
    else if (!context || !(ssl = SSL_new(context)) || !expect_host(ssl, peer->host) ||
             !SSL_set_min_proto_version(ssl, TLS1_2_VERSION))
        error_set(error, KILN_CACHE_ERROR, "cannot be reached: OpenSSL cannot be set up for it");
    SSL_CTX_free(context);
    if (error->code) {
        SSL_free(ssl);
        return NULL;
    }
    SSL_set_verify(ssl, SSL_VERIFY_PEER, NULL);
    /* Replies carry their lengths, so one that is cut short is noticed without a closing alert. */
    SSL_set_options(ssl, SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_NO_RENEGOTIATION);
    return ssl;
}

static void set_error(const SSL *ssl, int failure, struct error *error)
{
    long verdict = SSL_get_verify_result(ssl);
    const char *reason = ERR_reason_error_string(ERR_peek_last_error());
    if (verdict != X509_V_OK)
        error_set(error, KILN_CACHE_ERROR, "has a certificate that is refused: %s",
                  X509_verify_cert_error_string(verdict));
    else if (!reason && failure)
        error_set(error, KILN_CACHE_ERROR, "cannot be reached: %s", strerror(failure));
    else
        error_set(error, KILN_CACHE_ERROR, "does not complete the TLS handshake: %s",
                  reason ? reason : "it closed the connection");
}

static void shake_hands(SSL *ssl, double deadline, struct error *error)
{
    while (!error->code) {
        errno = 0;
        int result = SSL_do_handshake(ssl), failure = errno, need = SSL_get_error(ssl, result);
        double left = deadline - clock_now();
        struct pollfd file = {SSL_get_fd(ssl), need == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT, 0};
        if (result == 1)
            return;
        if (need != SSL_ERROR_WANT_READ && need != SSL_ERROR_WANT_WRITE)
            set_error(ssl, failure, error);
        else if (left <= 0)
            error_set(error, KILN_CACHE_ERROR, "does not answer the TLS handshake in time");
        else
            poll(&file, 1, (int)fmin(ceil(left * 1e3), 1e9));
    }
}

cl_int tls_start(redisContext *redis, const struct peer *peer,
                 const struct remote_settings *settings, double *deadline, struct error *error)
{
    double start = clock_now();
    SSL *ssl = prepare(peer, settings->authority_file, error);
    *deadline += clock_now() - start;
    struct sigpipe held;
    sigpipe_hold(&held);
    if (ssl && redisInitiateSSL(redis, ssl) == REDIS_OK) {
        redis->privdata = ssl; /* which hiredis owns now */
        shake_hands(ssl, *deadline, error);
    } else if (ssl) {
        set_error(ssl, errno, error);
        SSL_free(ssl);
    }
    sigpipe_release(&held, error->code != CL_SUCCESS);
    /* The thread's queue of errors is the application's too. */
    ERR_clear_error();
    return error->code;
}

/* Reading can write, as when it answers a damaged record with an alert. */
int tls_read(redisContext *redis)
{
    if (!redis->privdata)
        return redisBufferRead(redis);
    struct sigpipe held;
    sigpipe_hold(&held);
    ERR_clear_error();
    errno = EPROTO; /* hiredis words every failure by errno, which OpenSSL's own do not set */
    int status = redisBufferRead(redis);
    ERR_clear_error();
    sigpipe_release(&held, true);
    return status;
}

bool tls_has_bytes(const redisContext *redis)
{
    return redis->privdata && SSL_pending(redis->privdata) > 0;
}
