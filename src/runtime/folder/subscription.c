/* The kiln_team_... functions: a subscription to the remote store's announcements, which reconnects
 * when its connection is lost. */
#include "base/clock.h"
#include "compile/key/target.h"
#include "compile/native/loader.h"
#include "remote/listener.h"
#include "runtime/folder/remote_store.h"

#include <math.h>
#include <stdlib.h>

#define RING_SIZE 4096
#define MOST_DRAINED 100000 /* so that a flood cannot keep a call from returning */

/* Seconds between two tries to connect, and between two looks at the store. */
#define RETRY_INTERVAL 0.25

/* A host that has vanished does not close the connection, so a server that is quiet for this many
 * timeouts is pinged. */
#define QUIET_TIMEOUTS 10

struct received {
    struct announcement announcement;
    bool follows_gap;
};

struct kiln_team {
    struct settings settings;
    struct connection *listener;
    struct error outage; /* why there is no listener */
    double next_try, last_activity;
    bool has_gap;
    uint64_t drained;
    uint64_t received_count; /* the ring has the last RING_SIZE announcements */
    struct received ring[RING_SIZE];
};

static void disconnect(kiln_team *team, struct error *cause)
{
    error_set(&team->outage, KILN_CACHE_ERROR, "the team's store at %s %s",
              address_name(&team->settings.remote.address.peer).text, error_text(cause));
    error_clear(cause);
    listener_close(team->listener);
    team->listener = NULL;
    team->has_gap = true;
}

static void connect_listener(kiln_team *team)
{
    struct session session;
    struct error cause = {0};
    error_clear(&team->outage);
    if (session_open(&session, &team->settings, NULL))
        error_set(&team->outage, session.error.code, "%s", error_text(&session.error));
    else if (!(team->listener = listener_open(&session, &cause)))
        disconnect(team, &cause);
    session_close(&session);
    team->last_activity = clock_now();
    team->next_try = team->last_activity + RETRY_INTERVAL;
}

static void add_to_ring(kiln_team *team, const struct announcement *announcement)
{
    team->ring[team->received_count++ % RING_SIZE] =
        (struct received){*announcement, team->has_gap};
    team->has_gap = false;
    team->last_activity = clock_now();
    if (team->received_count - team->drained > RING_SIZE)
        team->ring[++team->drained % RING_SIZE].follows_gap = true;
}

static bool listen_once(kiln_team *team, double deadline)
{
    struct announcement announcement;
    struct error cause = {0};
    double timeout = team->settings.remote.timeout,
           due = team->last_activity + QUIET_TIMEOUTS * timeout;
    bool has_message = listener_next(team->listener, fmin(deadline, due), &announcement, &cause);
    if (!has_message && !cause.code && clock_now() >= due) {
        has_message = listener_ping(team->listener, clock_now() + timeout, &announcement, &cause);
        team->last_activity = clock_now();
    }
    if (has_message)
        add_to_ring(team, &announcement);
    else if (cause.code)
        disconnect(team, &cause);
    return has_message;
}

/* Returns whether one more announcement has come by the deadline. */
static bool receive(kiln_team *team, double deadline)
{
    for (double start = clock_now();;) {
        if (team->listener && listen_once(team, deadline))
            return true;
        if (!team->listener && clock_now() >= team->next_try)
            connect_listener(team);
        if (clock_now() >= deadline)
            return false;
        if (!team->listener)
            clock_pause(start);
    }
}

static cl_int report_outage(const kiln_team *team, const char *operation)
{
    return team->listener
               ? CL_SUCCESS
               : state_fail(NULL, operation, team->outage.code, "%s", error_text(&team->outage));
}

kiln_team *kiln_team_subscribe(const kiln_options *options)
{
    struct error error = {0};
    kiln_team *team = calloc(1, sizeof *team);
    if (!team) {
        state_out_of_memory(NULL, __func__);
        return NULL;
    }
    if (!settings_resolve(&team->settings, options, &error))
        connect_listener(team);
    if (!state_report(NULL, __func__, &error) && !report_outage(team, __func__))
        return team;
    kiln_team_close(team);
    return NULL;
}

void kiln_team_close(kiln_team *team)
{
    if (!team)
        return;
    listener_close(team->listener);
    error_clear(&team->outage);
    free(team);
}

cl_int kiln_team_drain(kiln_team *team, uint32_t timeout_ms, kiln_announcement_visitor *visit,
                       void *user_data)
{
    if (!team || !visit)
        return state_fail(NULL, __func__, CL_INVALID_VALUE, "the %s is NULL",
                          team ? "visitor" : "subscription");
    double deadline = clock_now() + timeout_ms * 1e-3;
    for (int count = 0; count < MOST_DRAINED && (team->drained < team->received_count ||
                                                 receive(team, count ? 0 : deadline));
         count++) {
        /* Copied, because the visitor may call kiln_team_wait(), which can overwrite the ring. */
        struct received received = team->ring[team->drained++ % RING_SIZE];
        struct digest_name key = digest_name(&received.announcement.key);
        visit(&(kiln_announcement){received.announcement.channel, key.text, received.follows_gap},
              user_data);
    }
    return report_outage(team, __func__);
}

static cl_int read_key(const kiln_team *team, const char *operation, const char *text,
                       struct digest *key)
{
    if (!team)
        return state_fail(NULL, operation, CL_INVALID_VALUE, "the subscription is NULL");
    if (!text || !digest_parse(bytes_of(text), key))
        return state_fail(NULL, operation, CL_INVALID_VALUE,
                          "a key is 64 lower-case hexadecimal digits, not '%.80s'",
                          text ? text : "NULL");
    return CL_SUCCESS;
}

static bool ring_has_key(const kiln_team *team, uint64_t number, const struct digest *key)
{
    return digest_equal(&team->ring[number % RING_SIZE].announcement.key, key);
}

static bool receives_key(kiln_team *team, const struct digest *key, double deadline)
{
    for (uint64_t number = 0; number < team->received_count && number < RING_SIZE; number++)
        if (ring_has_key(team, number, key))
            return true;
    for (int late = 0; late < RING_SIZE && receive(team, deadline); late += clock_now() > deadline)
        if (ring_has_key(team, team->received_count - 1, key))
            return true;
    return false;
}

/* The remote store is asked only while the server is known to be up, since a failed request makes
 * builds pause their use of it. */
cl_int kiln_team_wait(kiln_team *team, const char *key, uint32_t timeout_ms, bool *is_announced)
{
    struct digest wanted;
    if (!is_announced)
        return state_fail(NULL, __func__, CL_INVALID_VALUE, "is_announced is NULL");
    *is_announced = false;
    if (read_key(team, __func__, key, &wanted))
        return CL_INVALID_VALUE;
    struct error error = {0};
    double deadline = clock_now() + timeout_ms * 1e-3, until = 0;
    do {
        error_clear(&error);
        *is_announced =
            receives_key(team, &wanted, until) ||
            (team->listener && remote_store_has_entry(&team->settings, &wanted, &error));
        until = fmin(clock_now() + RETRY_INTERVAL, deadline);
    } while (!*is_announced && clock_now() < deadline);
    if (*is_announced)
        return CL_SUCCESS;
    return error.code ? state_report(NULL, __func__, &error) : report_outage(team, __func__);
}

cl_int kiln_team_pull(kiln_team *team, const char *key)
{
    struct digest wanted;
    struct error error = {0};
    if (read_key(team, __func__, key, &wanted))
        return CL_INVALID_VALUE;
    remote_store_pull(&team->settings, &wanted, &error);
    return state_report(NULL, __func__, &error);
}

bool kiln_team_channel_is_for(const char *channel, cl_device_id device)
{
    const char *colon = channel ? strrchr(channel, ':') : NULL;
    struct digest identity;
    if (!colon || !device || !digest_parse(bytes_of(colon + 1), &identity))
        return false;
    struct target target;
    struct error error = {0};
    bool is_for = !target_describe(&target, &loader_dispatch, device, &error) &&
                  digest_equal(&target.identity_digest, &identity);
    target_free(&target);
    error_clear(&error);
    return is_for;
}
