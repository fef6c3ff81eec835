/* Commands to the team's store, and leaving it alone after a failure. */
#include "remote/session.h"

#include "base/clock.h"
#include "base/file.h"
#include "cache/store/space.h"
#include "remote/tls.h"

#include <hiredis/hiredis.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define MOST_REDIRECTS 5
#define LONGEST_SECRET_FILE 65536

/* For a process that cannot write its folder. One is enough: nearly all have one team. */
static struct {
    pthread_mutex_t mutex;
    struct digest name;
    double since;
    char reason[400];
} last_pause = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static void enter(void)
{
    pthread_mutex_lock(&last_pause.mutex);
}

static void leave(void)
{
    pthread_mutex_unlock(&last_pause.mutex);
}

static void watch_forks(void)
{
    pthread_atfork(enter, leave, leave);
}

/* Editors add line ends and byte order marks, so the same secret may come with or without them. */
static struct bytes trimmed(struct bytes text)
{
    if (bytes_start_with(text, "\xef\xbb\xbf"))
        text = bytes_after(text, 3);
    while (text.size && text.data[0] && strchr(" \t\r\n", text.data[0]))
        text = bytes_after(text, 1);
    while (text.size && text.data[text.size - 1] && strchr(" \t\r\n", text.data[text.size - 1]))
        text.size--;
    return text;
}

static void read_secret(struct session *session)
{
    const struct team_settings *settings = session->settings;
    struct buffer file = {0};
    int failure = settings->secret_file[0] ? file_read_regular(AT_FDCWD, settings->secret_file,
                                                               LONGEST_SECRET_FILE, &file)
                                           : 0;
    struct bytes secret =
        trimmed(settings->secret_file[0] ? buffer_bytes(&file) : bytes_of(settings->secret));
    /* The path is left out, in case the secret itself was given in its place. */
    if (failure)
        error_set(&session->error, KILN_CACHE_ERROR,
                  "the team's store is not used: KILN_REMOTE_SECRET_FILE cannot be read: %s",
                  strerror(failure));
    else if (secret.size == 0)
        error_set(
            &session->error, KILN_CACHE_ERROR,
            "the team's store is not used, because its entries are code and there is no secret "
            "to authenticate them: set KILN_REMOTE_SECRET or KILN_REMOTE_SECRET_FILE");
    session->seal = (struct seal){digest_of(secret), settings->name_space};
    buffer_free(&file);
}

cl_int session_open(struct session *session, const struct settings *settings,
                    const struct store *store)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    const struct address *address = &settings->team.address;
    *session = (struct session){.settings = &settings->team,
                                .store = store && store->folder >= 0 ? store : NULL,
                                .may_record = settings_allow_writing(settings),
                                .peer = address->peer};
    if (!settings->team.is_set)
        return error_set(&session->error, KILN_CACHE_ERROR,
                         "there is no team's store: KILN_REMOTE is not set");
    if (address->uses_tls && !tls_is_available)
        return error_set(
            &session->error, KILN_CACHE_ERROR,
            "the team's store is not used: rediss:// needs TLS, and Kiln was built with "
            "a hiredis that has none");
    read_secret(session);
    char database[32];
    snprintf(database, sizeof database, "%d", address->database);
    struct peer_name name = address_name(&address->peer);
    const struct bytes parts[] = {bytes_of(name.text),
                                  bytes_of(database),
                                  bytes_of(settings->team.name_space),
                                  bytes_of(address->user),
                                  bytes_of(address->password),
                                  bytes_of(address->uses_tls ? "tls" : ""),
                                  bytes_of(settings->team.authority_file)};
    session->team = envelope_sign(&session->seal, parts, 3);
    session->login = envelope_sign(&session->seal, parts, COUNT_OF(parts));
    return session->error.code;
}

/* A pause is a file among the receipts, which holds the reason. */
static struct digest pause_name(const struct session *session, const struct error *which)
{
    const struct bytes parts[] = {digest_bytes(&session->login),
                                  bytes_of(which == &session->error ? "pause" : "pause writes")};
    return envelope_sign(&session->seal, parts, COUNT_OF(parts));
}

static void heed(const struct session *session, struct error *which)
{
    struct digest name = pause_name(session, which);
    struct buffer reason = {0};
    double age = session->store ? store_age(session->store, AREA_RECEIPTS, &name) : -1;
    if (age >= 0 && age < session->settings->pause)
        store_read(session->store, AREA_RECEIPTS, &name, &reason);
    enter();
    if (!reason.size && digest_equal(&last_pause.name, &name) &&
        clock_now() - last_pause.since < session->settings->pause)
        buffer_add_text(&reason, last_pause.reason);
    leave();
    if (reason.size)
        error_set(which, KILN_CACHE_ERROR, "%.400s", reason.data);
    buffer_free(&reason);
}

cl_int session_heed_pause(struct session *session)
{
    if (!session->error.code)
        heed(session, &session->error);
    if (!session->error.code)
        heed(session, &session->refusal);
    return session->error.code;
}

static void begin_pause(struct session *session, struct error *which, struct error *cause)
{
    error_set(which, KILN_CACHE_ERROR, "the team's store at %s %s; %s for %g s",
              address_name(&session->peer).text, error_text(cause),
              which == &session->error ? "it is left alone" : "nothing is sent to it",
              session->settings->pause);
    error_clear(cause);
    struct digest name = pause_name(session, which);
    if (!session->store || !session->may_record ||
        space_put(session->store, AREA_RECEIPTS, &name, bytes_of(error_text(which)), cause)) {
        enter();
        last_pause.name = name;
        last_pause.since = clock_now();
        snprintf(last_pause.reason, sizeof last_pause.reason, "%s", error_text(which));
        leave();
    }
    error_clear(cause);
}

void session_fail(struct session *session, struct error *cause)
{
    begin_pause(session, &session->error, cause);
}

const char *session_obstacle(const struct session *session)
{
    const struct error *first = session->error.code ? &session->error : &session->refusal;
    return first->code ? error_text(first) : NULL;
}

/* A connection from the table may have died unnoticed, as in a restart, so another is tried. */
static redisReply *ask_peer(struct session *session, struct words words, bool is_asking,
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

/* "MOVED SLOT HOST:PORT" or "ASK ...", where no HOST means the same one. */
static bool follow(struct session *session, const redisReply *reply, bool *is_asking)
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

/* Only the error's first word is told, since the rest may quote what was sent. */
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

redisReply *session_ask(struct session *session, enum access access, struct words words)
{
    if (session->error.code || (access == ACCESS_WRITE && session->refusal.code))
        return NULL;
    struct error cause = {0};
    double deadline = clock_now() + session->settings->timeout;
    bool is_asking = false;
    redisReply *reply = ask_peer(session, words, is_asking, &deadline, &cause);
    for (int hops = 0; reply && hops < MOST_REDIRECTS && follow(session, reply, &is_asking);
         hops++) {
        freeReplyObject(reply);
        reply = ask_peer(session, words, is_asking, &deadline, &cause);
    }
    if (!reply) {
        session_fail(session, &cause);
    } else if (reply->type == REDIS_REPLY_ERROR) {
        if (access != ACCESS_OPTIONAL) {
            explain(reply, &cause);
            begin_pause(session, access == ACCESS_WRITE ? &session->refusal : &session->error,
                        &cause);
        }
        freeReplyObject(reply);
        return NULL;
    }
    return reply;
}

void session_close(struct session *session)
{
    error_clear(&session->error);
    error_clear(&session->refusal);
}
