/* Opening a session with the remote store, and pausing after a failure. */
#include "remote/session.h"

#include "base/clock.h"
#include "base/file.h"
#include "cache/store/space.h"
#include "remote/tls.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define LONGEST_SECRET_FILE 65536

/* The latest pause, for a process that cannot record it in its cache folder. One is enough, since
 * nearly all processes use one remote store. */
static struct {
    pthread_mutex_t mutex;
    struct digest name;
    double since;
    char reason[400];
} last_pause = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static void lock_pause(void)
{
    pthread_mutex_lock(&last_pause.mutex);
}

static void unlock_pause(void)
{
    pthread_mutex_unlock(&last_pause.mutex);
}

static void watch_forks(void)
{
    pthread_atfork(lock_pause, unlock_pause, unlock_pause);
}

/* Editors add line ends and byte order marks, so the same secret may come with or without them. */
static struct bytes trimmed(struct bytes text)
{
    text = bytes_skip_byte_order_mark(text);
    while (text.size && text.data[0] && strchr(" \t\r\n", text.data[0]))
        text = bytes_after(text, 1);
    while (text.size && text.data[text.size - 1] && strchr(" \t\r\n", text.data[text.size - 1]))
        text.size--;
    return text;
}

static void read_secret(struct session *session)
{
    const struct remote_settings *settings = session->settings;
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
    const struct address *address = &settings->remote.address;
    *session = (struct session){.settings = &settings->remote,
                                .store = store && store->folder >= 0 ? store : NULL,
                                .may_record = settings_allow_writing(settings),
                                .peer = address->peer};
    if (!settings->remote.is_set)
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
                                  bytes_of(settings->remote.name_space),
                                  bytes_of(address->user),
                                  bytes_of(address->password),
                                  bytes_of(address->uses_tls ? "tls" : ""),
                                  bytes_of(settings->remote.authority_file)};
    session->remote_id = envelope_sign(&session->seal, parts, 3);
    session->login = envelope_sign(&session->seal, parts, COUNT_OF(parts));
    return session->error.code;
}

/* A pause is recorded as a file among the receipts. The file holds the reason, and its age tells
 * when the pause began. */
static struct digest pause_name(const struct session *session, const struct error *which)
{
    const struct bytes parts[] = {digest_bytes(&session->login),
                                  bytes_of(which == &session->error ? "pause" : "pause writes")};
    return envelope_sign(&session->seal, parts, COUNT_OF(parts));
}

static void load_pause(const struct session *session, struct error *which)
{
    struct digest name = pause_name(session, which);
    struct buffer reason = {0};
    double age = session->store ? store_age(session->store, AREA_RECEIPTS, &name) : -1;
    if (age >= 0 && age < session->settings->pause)
        store_read(session->store, AREA_RECEIPTS, &name, &reason);
    lock_pause();
    if (!reason.size && digest_equal(&last_pause.name, &name) &&
        clock_now() - last_pause.since < session->settings->pause)
        buffer_add_text(&reason, last_pause.reason);
    unlock_pause();
    if (reason.size)
        error_set(which, KILN_CACHE_ERROR, "%.400s", reason.data);
    buffer_free(&reason);
}

cl_int session_check_pause(struct session *session)
{
    if (!session->error.code)
        load_pause(session, &session->error);
    if (!session->error.code)
        load_pause(session, &session->refusal);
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
        lock_pause();
        last_pause.name = name;
        last_pause.since = clock_now();
        snprintf(last_pause.reason, sizeof last_pause.reason, "%s", error_text(which));
        unlock_pause();
    }
    error_clear(cause);
}

void session_fail(struct session *session, struct error *cause)
{
    begin_pause(session, &session->error, cause);
}

void session_fail_writes(struct session *session, struct error *cause)
{
    begin_pause(session, &session->refusal, cause);
}

const char *session_write_error(const struct session *session)
{
    const struct error *first = session->error.code ? &session->error : &session->refusal;
    return first->code ? error_text(first) : NULL;
}

void session_close(struct session *session)
{
    error_clear(&session->error);
    error_clear(&session->refusal);
}
