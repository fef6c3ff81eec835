/* Entries, leases and announcements in the remote store. */
#include "remote/remote.h"

#include "cache/format/manifest.h"
#include "os/machine.h"
#include "remote/command.h"

#include <hiredis/hiredis.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

struct word {
    char text[200];
};

static struct word name_of(const struct session *session, const char *kind,
                           const struct digest *key)
{
    struct word name;
    snprintf(name.text, sizeof name.text, "%s:%s:{%s}", session->settings->name_space, kind,
             digest_name(key).text);
    return name;
}

static struct word milliseconds(double seconds)
{
    struct word number;
    snprintf(number.text, sizeof number.text, "%.0f", fmin(fmax(seconds * 1e3, 1), 1e15));
    return number;
}

#define TEXT(word) bytes_of((word).text)

/* For a command whose reply has no data. Returns whether the server carried it out. */
static bool execute(struct session *session, enum access access, struct redis_words words)
{
    redisReply *reply = command_send(session, access, words);
    bool is_done = reply && reply->type != REDIS_REPLY_NIL;
    freeReplyObject(reply);
    return is_done;
}

/* Reads a value. NULL if there is none. */
static redisReply *get(struct session *session, const struct word *name)
{
    redisReply *reply = command_send(session, ACCESS_READ, WORDS(bytes_of("GET"), TEXT(*name)));
    if (!reply || reply->type == REDIS_REPLY_STRING)
        return reply;
    struct error cause = {0};
    if (reply->type != REDIS_REPLY_NIL) {
        error_set(&cause, KILN_CACHE_ERROR, "does not answer as Redis does");
        session_fail(session, &cause);
    }
    freeReplyObject(reply);
    return NULL;
}

enum remote_find remote_fetch(struct session *session, const struct digest *key,
                              struct buffer *file, struct entry *entry)
{
    struct word name = name_of(session, "entry", key);
    redisReply *reply = get(session, &name);
    if (!reply)
        return REMOTE_ABSENT;
    struct bytes contents = bytes_of("");
    enum envelope_verdict verdict = envelope_open(
        &session->seal, key, (struct bytes){reply->str, (size_t)reply->len}, &contents);
    buffer_add(file, contents);
    freeReplyObject(reply);
    if (verdict == ENVELOPE_AUTHENTIC && !entry_decode(buffer_bytes(file), key, entry))
        return REMOTE_FOUND;
    buffer_free(file);
    return verdict == ENVELOPE_FOREIGN ? REMOTE_FOREIGN : REMOTE_INVALID;
}

const char *remote_fault(enum remote_find find)
{
    return find == REMOTE_FOREIGN
               ? "the team's entry is not authentic: it was made with another secret"
               : "the team's entry is not authentic: it is damaged, forged or another key's";
}

bool remote_upload(struct session *session, const struct digest *key, struct bytes file,
                   const struct entry *entry)
{
    struct buffer envelope = {0};
    envelope_wrap(&session->seal, key, file, &envelope);
    struct word name = name_of(session, "entry", key),
                life = milliseconds(session->settings->expiry);
    struct redis_words words =
        WORDS(bytes_of("SET"), TEXT(name), buffer_bytes(&envelope), bytes_of("PX"), TEXT(life));
    words.count -= session->settings->expiry > 0 ? 0 : 2;
    bool is_stored = !envelope.failed && execute(session, ACCESS_WRITE, words);
    buffer_free(&envelope);

    struct digest device = manifest_identity(entry->manifest);
    struct digest_name message = digest_name(key);
    snprintf(name.text, sizeof name.text, "%s:entries:%s", session->settings->name_space,
             digest_name(&device).text);
    if (is_stored)
        execute(session, ACCESS_OPTIONAL, WORDS(bytes_of("PUBLISH"), TEXT(name), TEXT(message)));
    return is_stored;
}

static void set_expiry(struct session *session, const char *kind, const struct digest *key,
                       double seconds)
{
    struct word name = name_of(session, kind, key), life = milliseconds(seconds);
    execute(session, ACCESS_OPTIONAL, WORDS(bytes_of("PEXPIRE"), TEXT(name), TEXT(life)));
}

void remote_renew(struct session *session, const struct digest *key)
{
    if (!session->settings->is_readonly && session->settings->expiry > 0)
        set_expiry(session, "entry", key, session->settings->expiry);
}

/* The value of a lease, which identifies this machine and cache folder. The program that takes a
 * lease and the uploader that renews it compute the same one. Containers from one image differ at
 * least in their host's name or their folder's file system. */
static struct digest_name holder_name(const struct session *session)
{
    struct os_text boot = os_boot_id();
    char host[256] = "", folder[64] = "";
    struct stat status;
    gethostname(host, sizeof host - 1);
    if (session->store && !fstat(session->store->folder, &status))
        snprintf(folder, sizeof folder, "%ju %ju", (uintmax_t)status.st_dev,
                 (uintmax_t)status.st_ino);
    const struct bytes parts[] = {bytes_of(boot.text), bytes_of(host), bytes_of(folder)};
    struct digest holder = envelope_sign(&session->seal, parts, COUNT_OF(parts));
    return digest_name(&holder);
}

enum lease remote_lease_find(struct session *session, const struct digest *key)
{
    struct word name = name_of(session, "lease", key);
    redisReply *reply = get(session, &name);
    if (!reply)
        return LEASE_NONE;
    bool is_ours =
        bytes_are((struct bytes){reply->str, (size_t)reply->len}, holder_name(session).text);
    freeReplyObject(reply);
    return is_ours ? LEASE_OURS : LEASE_THEIRS;
}

enum lease remote_lease_take(struct session *session, const struct digest *key)
{
    struct word name = name_of(session, "lease", key), life = milliseconds(LEASE_SECONDS);
    struct digest_name holder = holder_name(session);
    if (execute(session, ACCESS_WRITE,
                WORDS(bytes_of("SET"), TEXT(name), TEXT(holder), bytes_of("NX"), bytes_of("PX"),
                      TEXT(life))))
        return LEASE_TAKEN;
    return remote_lease_find(session, key);
}

void remote_lease_renew(struct session *session, const struct digest *key)
{
    if (remote_lease_find(session, key) == LEASE_OURS)
        set_expiry(session, "lease", key, LEASE_SECONDS);
}

void remote_lease_end(struct session *session, const struct digest *key)
{
    struct word name = name_of(session, "lease", key);
    if (remote_lease_find(session, key) == LEASE_OURS)
        execute(session, ACCESS_OPTIONAL, WORDS(bytes_of("DEL"), TEXT(name)));
}
