/* Listening for the announcements of a namespace. */
#include "remote/listener.h"

#include "base/clock.h"
#include "remote/connection.h"

#include <hiredis/hiredis.h>
#include <stdio.h>
#include <string.h>

/* Every node of a cluster passes on what is published on any. */
struct connection *listener_open(const struct session *session, struct error *error)
{
    const struct remote_settings *settings = session->settings;
    double deadline = clock_now() + settings->timeout;
    char pattern[sizeof settings->name_space + 16];
    snprintf(pattern, sizeof pattern, "%s:entries:*", settings->name_space);
    struct connection *listener =
        connection_take(&settings->address.peer, settings, &session->login, &deadline, error);
    redisReply *reply =
        listener ? connection_ask(listener, WORDS(bytes_of("PSUBSCRIBE"), bytes_of(pattern)),
                                  &deadline, error)
                 : NULL;
    if (reply && reply->type != REDIS_REPLY_ARRAY)
        error_set(error, KILN_CACHE_ERROR, "does not let this user subscribe to %s", pattern);
    freeReplyObject(reply);
    if (!error->code)
        return listener;
    connection_close(listener);
    return NULL;
}

void listener_close(struct connection *listener)
{
    connection_close(listener);
}

static struct bytes element(const redisReply *reply, size_t index)
{
    bool is_text = reply->type == REDIS_REPLY_ARRAY && index < reply->elements &&
                   reply->element[index]->type == REDIS_REPLY_STRING;
    return is_text ? (struct bytes){reply->element[index]->str, (size_t)reply->element[index]->len}
                   : bytes_of("");
}

/* An announcement is an array of "pmessage", the pattern, the channel and the message. */
static bool parse_announcement(const redisReply *reply, struct announcement *announcement)
{
    struct bytes pattern = element(reply, 1), channel = element(reply, 2);
    if (!bytes_are(element(reply, 0), "pmessage") || !pattern.size ||
        channel.size != pattern.size - 1 + DIGEST_NAME_LENGTH ||
        channel.size >= sizeof announcement->channel)
        return false;
    for (size_t i = 0; i < channel.size; i++)
        if (channel.data[i] <= ' ' || channel.data[i] > '~')
            return false;
    snprintf(announcement->channel, sizeof announcement->channel, "%.*s", BYTES_FORMAT(channel));
    return digest_parse(bytes_after(channel, pattern.size - 1), &announcement->device) &&
           digest_parse(element(reply, 3), &announcement->key);
}

bool listener_next(struct connection *listener, double deadline, struct announcement *announcement,
                   struct error *error)
{
    const int most_skipped = 1000; /* other messages to skip after the deadline */
    for (int skipped = 0; skipped < most_skipped; skipped += deadline < clock_now()) {
        redisReply *reply = connection_listen(listener, deadline, error);
        bool is_announcement = reply && parse_announcement(reply, announcement);
        freeReplyObject(reply);
        if (!reply || is_announcement)
            return is_announcement;
    }
    return false;
}

/* An announcement may arrive before the PONG. listener_next() then skips the PONG. */
bool listener_ping(struct connection *listener, double deadline, struct announcement *announcement,
                   struct error *error)
{
    redisReply *reply = connection_ask(listener, WORDS(bytes_of("PING")), &deadline, error);
    bool is_announcement = reply && parse_announcement(reply, announcement);
    freeReplyObject(reply);
    return is_announcement;
}
