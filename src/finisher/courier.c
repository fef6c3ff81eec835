/* The courier: one for each user of a folder and each team, until the outbox is empty or the store
 * has failed. It keeps the leases of entries that are being made, and uploads them when they are
 * finished. While another machine has an entry's lease, it keeps the finisher off that entry, and
 * fetches the other's instead. It loads no driver. */
#include "finisher/finisher.h"

#include "base/clock.h"
#include "base/table.h"
#include "cache/lock.h"
#include "cache/space.h"
#include "cache/team/outbox.h"
#include "cache/team/team.h"

#include <stdlib.h>
#include <unistd.h>

/* Seconds. */
#define HEARTBEAT 1
#define LONGEST_DEFERRAL 60
#define LONGEST_COMPILE 600 /* after which its program is taken to be stopped */
#define PAUSE 0.02

/* An entry that is not finished yet. */
struct watched {
    UT_hash_handle hh;
    struct digest key;
    double since, last_beat;
    struct lock deferral;
    bool has_called_finisher, is_listed;
};

struct courier {
    const struct settings *settings;
    const struct store *store;
    struct session session;
    struct watched *watched;
    struct lock turn;
};

static bool take_turn(struct courier *courier)
{
    return lock_take(&courier->turn, courier->store, LOCK_COURIER, &courier->session.team, 0) !=
           LOCK_BUSY;
}

/* PoCL's binaries grow with the launches that they have code for. */
static bool is_better(const struct entry *own, const struct entry *theirs)
{
    return !(theirs->flags & ~own->flags) &&
           (own->flags != theirs->flags ||
            own->binary.size > theirs->binary.size + theirs->binary.size / 16);
}

/* An entry that fails twice on a server that answers all else, as one that is too large does, would
 * pause the store at each try. So it is put aside as if delivered, until its receipt lapses. */
static void upload(struct session *session, const struct digest *key, struct bytes file,
                   const struct entry *entry)
{
    if (session_obstacle(session))
        return;
    if (team_upload(session, key, file, entry)) {
        outbox_forget_failure(session, key);
        outbox_add_receipt(session, key);
    } else if (outbox_note_failure(session, key)) {
        outbox_add_receipt(session, key);
        outbox_remove(session, key);
    }
}

/* Another secret's entry is left alone, so that one machine with a wrong secret does no harm. */
static void deliver(struct session *session, const struct parcel *parcel, struct bytes file,
                    const struct entry *entry)
{
    struct buffer their_file = {0};
    struct entry theirs;
    enum lease lease = team_lease_take(session, &parcel->key);
    if (lease == LEASE_THEIRS && !parcel->replaces)
        return;
    enum team_find find = team_fetch(session, &parcel->key, &their_file, &theirs);
    bool sends =
        parcel->replaces || (find == TEAM_FOUND ? is_better(entry, &theirs) : find != TEAM_FOREIGN);
    if (!sends && find == TEAM_FOUND)
        team_renew(session, &parcel->key);
    if (sends)
        upload(session, &parcel->key, file, entry);
    else
        outbox_add_receipt(session, &parcel->key);
    buffer_free(&their_file);
}

static void close_parcel(struct courier *courier, const struct parcel *parcel)
{
    struct buffer file = {0};
    struct entry entry;
    if (!store_read(courier->store, AREA_ENTRIES, &parcel->key, &file) &&
        !entry_decode(buffer_bytes(&file), &parcel->key, &entry) && entry.flags & ENTRY_PROVEN)
        deliver(&courier->session, parcel, buffer_bytes(&file), &entry);
    team_lease_end(&courier->session, &parcel->key);
    if (!session_obstacle(&courier->session))
        outbox_remove(&courier->session, &parcel->key);
    buffer_free(&file);
}

static void take_theirs(struct courier *courier, const struct digest *key)
{
    struct buffer file = {0};
    struct entry entry;
    struct error ignored = {0};
    if (team_fetch(&courier->session, key, &file, &entry) == TEAM_FOUND &&
        !space_put(courier->store, AREA_ENTRIES, key, buffer_bytes(&file), &ignored))
        space_remove(courier->store, AREA_RECIPES, key);
    error_clear(&ignored);
    buffer_free(&file);
}

static void beat(struct courier *courier, const struct parcel *parcel, struct watched *watched)
{
    enum lease lease = team_lease_take(&courier->session, &parcel->key);
    if (lease == LEASE_OURS)
        team_lease_renew(&courier->session, &parcel->key);
    bool defers = lease == LEASE_THEIRS && !parcel->replaces &&
                  clock_now() - watched->since < LONGEST_DEFERRAL;
    if (defers && watched->deferral.file < 0 &&
        lock_take(&watched->deferral, courier->store, LOCK_ELSEWHERE, &parcel->key, 0) !=
            LOCK_TAKEN)
        lock_release(&watched->deferral);
    if (watched->deferral.file >= 0 && !defers) {
        take_theirs(courier, &parcel->key);
        lock_release(&watched->deferral);
    }
    watched->last_beat = clock_now();
}

/* Others may be waiting for this entry, so it is finished even if its program would have had that
 * done only at its end. Returns whether anything is still at work on it. */
static bool watch(struct courier *courier, const struct parcel *parcel, bool has_recipe)
{
    struct watched *watched;
    HASH_FIND(hh, courier->watched, &parcel->key, sizeof parcel->key, watched);
    if (!watched && (watched = calloc(1, sizeof *watched))) {
        *watched = (struct watched){.key = parcel->key, .since = clock_now(), .deferral.file = -1};
        HASH_ADD(hh, courier->watched, key, sizeof watched->key, watched);
    }
    if (!watched || !TABLE_ADDED(watched)) {
        free(watched);
        return false;
    }
    watched->is_listed = true;
    if (!has_recipe && clock_now() - watched->since > LONGEST_COMPILE)
        return false;
    if (clock_now() - watched->last_beat >= HEARTBEAT)
        beat(courier, parcel, watched);
    struct error ignored = {0};
    if (has_recipe && !watched->has_called_finisher)
        launcher_start(courier->store, courier->settings, &ignored);
    error_clear(&ignored);
    watched->has_called_finisher = has_recipe;
    return !has_recipe || lock_is_held(courier->store, LOCK_FINISHER, NULL) ||
           lock_is_held(courier->store, LOCK_FINISH, &parcel->key) ||
           store_age(courier->store, AREA_RECIPES, &parcel->key) < 0;
}

static void forget_unlisted(struct courier *courier)
{
    struct watched *watched, *next;
    HASH_ITER (hh, courier->watched, watched, next) {
        if (watched->is_listed) {
            watched->is_listed = false;
            continue;
        }
        HASH_DEL(courier->watched, watched); /* NOLINT(clang-analyzer-unix.Malloc): a false alarm */
        lock_release(&watched->deferral);
        free(watched);
    }
}

/* A build holds its turn until it has written its recipe, so they are looked at in that order.
 * Returns whether there is more to wait for. */
static bool make_round(struct courier *courier)
{
    struct buffer parcels = {0};
    outbox_list(&courier->session, &parcels);
    bool waits = false;
    for (size_t i = 0;
         i < BUFFER_COUNT(&parcels, struct parcel) && !session_obstacle(&courier->session); i++) {
        const struct parcel *parcel = &BUFFER_ITEMS(&parcels, struct parcel)[i];
        lock_renew(&courier->turn);
        bool is_compiling = lock_is_held(courier->store, LOCK_COMPILE, &parcel->turn);
        bool has_recipe = store_age(courier->store, AREA_RECIPES, &parcel->key) >= 0;
        if (is_compiling || has_recipe)
            waits |= watch(courier, parcel, has_recipe);
        else
            close_parcel(courier, parcel);
    }
    forget_unlisted(courier);
    buffer_free(&parcels);
    return waits && !session_obstacle(&courier->session);
}

static size_t count_parcels(const struct courier *courier)
{
    struct buffer parcels = {0};
    outbox_list(&courier->session, &parcels);
    size_t count = BUFFER_COUNT(&parcels, struct parcel);
    buffer_free(&parcels);
    return count;
}

static void serve(struct courier *courier)
{
    const int most_returns = 100;
    for (int returns = 0; returns < most_returns; returns++) {
        /* A long outbox takes long to read, so it is read less often. */
        double start = clock_now();
        while (make_round(courier) && !lock_is_lost(&courier->turn)) {
            double pause = PAUSE + (clock_now() - start) * 4;
            usleep((useconds_t)((pause < HEARTBEAT ? pause : HEARTBEAT) * 1e6));
            start = clock_now();
        }
        /* Whoever added a parcel just now saw the lock held, and so started no other courier. */
        lock_release(&courier->turn);
        if (session_obstacle(&courier->session) ||
            count_parcels(courier) <= HASH_COUNT(courier->watched) || !take_turn(courier))
            return;
    }
    lock_release(&courier->turn);
}

int courier_in_background(const struct store *store, const struct settings *settings)
{
    static struct courier courier;
    courier = (struct courier){.settings = settings, .store = store};
    /* Taken before the fork, so that it is held by the time that the library's wait returns. */
    if (session_open(&courier.session, settings, store) || !courier.session.store ||
        !take_turn(&courier))
        return 0;
    pid_t child = fork();
    if (child < 0)
        lock_release(&courier.turn);
    if (child != 0)
        return child < 0;
    setsid();
    if (chdir("/") == 0)
        serve(&courier);
    return 0;
}
