/* Sending a command to the remote store. */
#include "remote/command.h"

#include "base/clock.h"

#include <hiredis/hiredis.h>
#include <string.h>

#define MOST_REDIRECTS 5

/* A connection from the pool may have died unnoticed, as in a restart, so another is tried. */
static redisReply *ask_peer(struct session *session, struct redis_words words, bool is_asking,
                            double *deadline, struct error *cause)
{
    for (;;) {
        struct connection *connection =
            connection_take(&session->peer, session->settings, &session->login, deadline, cause);
        if (connection && is_asking)
            freeReplyObject(connection_ask(connection, WORDS(bytes_of("ASKING")), deadline, cause));
        redisReply *reply = cause->code ? NULL : connection_ask(connection, words, deadline, cause);
        bool tries_again =
            !reply && connection && connection_is_reused(connection) && clock_now() < *deadline;
        (reply ? connection_give_back : connection_close)(connection);
        if (!tries_again)
            return reply;
        error_clear(cause);
    }
}

/* If the reply is a redirect, points the session at the new node. A redirect is "MOVED SLOT
 * HOST:PORT" or "ASK SLOT HOST:PORT", and an empty HOST means the same host. */
static bool follow_redirect(struct session *session, const redisReply *reply, bool *is_asking)
{
    struct bytes rest = {reply->str, (size_t)reply->len}, word, slot;
    struct peer peer = {0};
    if (reply->type != REDIS_REPLY_ERROR || !bytes_split(&rest, ' ', &word) ||
        !(bytes_are(word, "MOVED") || bytes_are(word, "ASK")) || !bytes_split(&rest, ' ', &slot) ||
        !rest.size || !address_parse_peer(&peer, rest))
        return false;
    if (!peer.host[0])
        memcpy(peer.host, session->peer.host, sizeof peer.host);
    session->peer = peer;
    *is_asking = bytes_are(word, "ASK");
    return true;
}

/* Only the error's first word is reported, since the rest may quote what was sent. */
static void explain(const redisReply *reply, struct error *cause)
{
    struct bytes word = {reply->str, strspn(reply->str, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")};
    word.size = word.size > 16 ? 16 : word.size;
    if (bytes_are(word, "NOAUTH"))
        error_set(cause, KILN_CACHE_ERROR, "needs a password");
    else if (bytes_are(word, "OOM"))
        error_set(cause, KILN_CACHE_ERROR, "is full");
    else
        error_set(cause, KILN_CACHE_ERROR, "answers with the error '%.*s'", BYTES_FORMAT(word));
}

redisReply *command_send(struct session *session, enum access access, struct redis_words words)
{
    if (session->error.code || (access == ACCESS_WRITE && session->refusal.code))
        return NULL;
    struct error cause = {0};
    double deadline = clock_now() + session->settings->timeout;
    bool is_asking = false;
    redisReply *reply = ask_peer(session, words, is_asking, &deadline, &cause);
    for (int hops = 0;
         reply && hops < MOST_REDIRECTS && follow_redirect(session, reply, &is_asking); hops++) {
        freeReplyObject(reply);
        reply = ask_peer(session, words, is_asking, &deadline, &cause);
    }
    if (!reply) {
        session_fail(session, &cause);
    } else if (reply->type == REDIS_REPLY_ERROR) {
        if (access != ACCESS_OPTIONAL) {
            explain(reply, &cause);
            (access == ACCESS_WRITE ? session_fail_writes : session_fail)(session, &cause);
        }
        freeReplyObject(reply);
        return NULL;
    }
    return reply;
}
