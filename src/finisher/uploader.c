/* The uploader: one for each user of a folder and each remote store, until the outbox is empty or
 * the store has failed. It keeps the leases of entries that are being made, and uploads them when
 * they are finished. While another machine has an entry's lease, it keeps the finisher off that
 * entry, and fetches the other's instead. It loads no driver. */
#include "finisher/finisher.h"

#include "base/clock.h"
#include "base/table.h"
#include "cache/format/record.h"
#include "cache/store/entry_state.h"
#include "cache/store/lock.h"
#include "cache/store/space.h"
#include "remote/outbox.h"
#include "remote/remote.h"

#include <stdlib.h>
#include <unistd.h>

/* Seconds. */
#define HEARTBEAT 1
#define LONGEST_DEFERRAL 60
#define LONGEST_COMPILE 600 /* after which its program is taken to be stopped */
#define LONGEST_HOLD 5      /* for which a program may keep its entry back, to launch its kernels */
#define PAUSE 0.02

/* An upload whose entry is being built, is pending, or may gain the code of its first launches. */
struct unfinished_upload {
    UT_hash_handle hh;
    struct digest key;
    double since, last_update;
    double last_unfinished; /* when it was last seen being built or pending */
    struct lock deferral;   /* held while another machine has the lease */
    bool has_started_finisher, is_listed;
};

struct uploader {
    const struct settings *settings;
    const struct store *store;
    struct session session;
    struct unfinished_upload *watched;
    struct lock lock;
};

static bool take_lock(struct uploader *uploader)
{
    return lock_take(&uploader->lock, uploader->store, LOCK_UPLOADER, &uploader->session.remote_id,
                     0) != LOCK_BUSY;
}

static size_t binary_size(const struct entry *entry)
{
    struct buffer binary = {0};
    size_t size = record_expand(&binary, entry->binary) ? binary.size : 0;
    buffer_free(&binary);
    return size;
}

/* An entry is better with more flags, or with the code of more launches. That adds kilobytes, and
 * paths make two binaries differ by less. */
static bool is_better(const struct entry *own, const struct entry *theirs)
{
    const size_t least_growth = 2048;
    return !(theirs->flags & ~own->flags) &&
           (own->flags != theirs->flags || binary_size(own) > binary_size(theirs) + least_growth);
}

/* An entry that fails twice on a server that answers all else, as one that is too large does, would
 * pause the store at each try. So it is put aside as if delivered, until its receipt lapses. */
static void send_entry(struct session *session, const struct digest *key, struct bytes file,
                       const struct entry *entry)
{
    if (session_write_error(session))
        return;
    if (remote_upload(session, key, file, entry)) {
        outbox_forget_failure(session, key);
        outbox_add_receipt(session, key);
    } else if (outbox_note_failure(session, key)) {
        outbox_add_receipt(session, key);
        outbox_remove(session, key);
    }
}

/* Another secret's entry is left alone, so that one machine with a wrong secret does no harm. */
static void deliver(struct session *session, const struct upload *upload, struct bytes file,
                    const struct entry *entry)
{
    struct buffer their_file = {0};
    struct entry theirs;
    enum lease lease = remote_lease_take(session, &upload->key);
    if (lease == LEASE_THEIRS && !upload->replaces)
        return;
    enum remote_find find = remote_fetch(session, &upload->key, &their_file, &theirs);
    bool sends = upload->replaces ||
                 (find == REMOTE_FOUND ? is_better(entry, &theirs) : find != REMOTE_FOREIGN);
    if (!sends && find == REMOTE_FOUND)
        remote_renew(session, &upload->key);
    if (sends)
        send_entry(session, &upload->key, file, entry);
    else
        outbox_add_receipt(session, &upload->key);
    buffer_free(&their_file);
}

/* For an entry on which all work has ended: uploads it if it is proven, and ends its lease. */
static void close_upload(struct uploader *uploader, const struct upload *upload)
{
    struct buffer file = {0};
    struct entry entry;
    if (!store_read(uploader->store, AREA_ENTRIES, &upload->key, &file) &&
        !entry_decode(buffer_bytes(&file), &upload->key, &entry) && entry.flags & ENTRY_PROVEN)
        deliver(&uploader->session, upload, buffer_bytes(&file), &entry);
    remote_lease_end(&uploader->session, &upload->key);
    if (!session_write_error(&uploader->session))
        outbox_remove(&uploader->session, &upload->key);
    buffer_free(&file);
}

static void download(struct uploader *uploader, const struct digest *key)
{
    struct buffer file = {0};
    struct entry entry;
    struct error ignored = {0};
    if (remote_fetch(&uploader->session, key, &file, &entry) == REMOTE_FOUND &&
        !space_put(uploader->store, AREA_ENTRIES, key, buffer_bytes(&file), &ignored))
        space_remove(uploader->store, AREA_RECIPES, key);
    error_clear(&ignored);
    buffer_free(&file);
}

/* Takes or renews the entry's lease. While another machine has it, the local finisher is kept off
 * the entry, and afterwards that machine's is downloaded. */
static void update_lease(struct uploader *uploader, const struct upload *upload,
                         struct unfinished_upload *watched)
{
    enum lease lease = remote_lease_take(&uploader->session, &upload->key);
    if (lease == LEASE_OURS)
        remote_lease_renew(&uploader->session, &upload->key);
    bool defers = lease == LEASE_THEIRS && !upload->replaces &&
                  clock_now() - watched->since < LONGEST_DEFERRAL;
    if (defers && watched->deferral.file < 0 &&
        lock_take(&watched->deferral, uploader->store, LOCK_ELSEWHERE, &upload->key, 0) !=
            LOCK_TAKEN)
        lock_release(&watched->deferral);
    if (watched->deferral.file >= 0 && !defers) {
        download(uploader, &upload->key);
        lock_release(&watched->deferral);
    }
    watched->last_update = clock_now();
}

/* Others may be waiting for this entry, so it is finished even if its program would have had that
 * done only at its end. Returns whether anything is still at work on it. */
static bool watch(struct uploader *uploader, const struct upload *upload, enum entry_state state)
{
    bool is_pending = state == ENTRY_PENDING;
    struct unfinished_upload *watched;
    HASH_FIND(hh, uploader->watched, &upload->key, sizeof upload->key, watched);
    if (!watched && (watched = calloc(1, sizeof *watched))) {
        *watched = (struct unfinished_upload){.key = upload->key,
                                              .since = clock_now(),
                                              .last_unfinished = clock_now(),
                                              .deferral.file = -1};
        HASH_ADD(hh, uploader->watched, key, sizeof watched->key, watched);
    }
    if (!watched || !TABLE_ADDED(watched)) {
        free(watched);
        return false;
    }
    watched->is_listed = true;
    if (state != ENTRY_FINISHED)
        watched->last_unfinished = clock_now();
    if (clock_now() - watched->last_unfinished > LONGEST_HOLD ||
        (state == ENTRY_BEING_BUILT && clock_now() - watched->since > LONGEST_COMPILE))
        return false;
    if (clock_now() - watched->last_update >= HEARTBEAT)
        update_lease(uploader, upload, watched);
    struct error ignored = {0};
    if (is_pending && !watched->has_started_finisher)
        launcher_start(uploader->store, uploader->settings, &ignored);
    error_clear(&ignored);
    watched->has_started_finisher = is_pending;
    return !is_pending || lock_is_held(uploader->store, LOCK_FINISHER, NULL) ||
           lock_is_held(uploader->store, LOCK_FINISH, &upload->key) ||
           entry_state(uploader->store, &upload->key) != ENTRY_PENDING;
}

static void forget_unlisted(struct uploader *uploader)
{
    struct unfinished_upload *watched, *next;
    HASH_ITER (hh, uploader->watched, watched, next) {
        if (watched->is_listed) {
            watched->is_listed = false;
            continue;
        }
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a false alarm */
        HASH_DEL(uploader->watched, watched);
        lock_release(&watched->deferral);
        free(watched);
    }
}

/* Goes through the outbox once. Returns whether there is more to wait for. */
static bool process_outbox(struct uploader *uploader)
{
    upload_list uploads = {0};
    outbox_list(&uploader->session, &uploads);
    bool waits = false;
    for (size_t i = 0; i < uploads.count && !session_write_error(&uploader->session); i++) {
        const struct upload *upload = &uploads.items[i];
        lock_renew(&uploader->lock);
        enum entry_state state =
            entry_state_in_build(uploader->store, &upload->key, &upload->lock_key);
        if (state == ENTRY_BEING_BUILT || state == ENTRY_PENDING)
            waits |= watch(uploader, upload, state);
        else if (state == ENTRY_FINISHED &&
                 lock_is_held(uploader->store, LOCK_HOLD, &upload->key) &&
                 watch(uploader, upload, state))
            waits = true;
        else
            close_upload(uploader, upload);
    }
    forget_unlisted(uploader);
    ARRAY_FREE(&uploads);
    return waits && !session_write_error(&uploader->session);
}

static size_t count_uploads(const struct uploader *uploader)
{
    upload_list uploads = {0};
    outbox_list(&uploader->session, &uploads);
    size_t count = uploads.count;
    ARRAY_FREE(&uploads);
    return count;
}

static void serve(struct uploader *uploader)
{
    const int most_restarts = 100;
    for (int restarts = 0; restarts < most_restarts; restarts++) {
        /* A long outbox takes long to read, so it is read less often. */
        double start = clock_now();
        while (process_outbox(uploader) && !lock_is_lost(&uploader->lock)) {
            double pause = PAUSE + (clock_now() - start) * 4;
            usleep((useconds_t)((pause < HEARTBEAT ? pause : HEARTBEAT) * 1e6));
            start = clock_now();
        }
        /* Whoever added an upload just now saw the lock held, and so started no other uploader. */
        lock_release(&uploader->lock);
        if (session_write_error(&uploader->session) ||
            count_uploads(uploader) <= HASH_COUNT(uploader->watched) || !take_lock(uploader))
            return;
    }
    lock_release(&uploader->lock);
}

int uploader_in_background(const struct store *store, const struct settings *settings)
{
    static struct uploader uploader;
    uploader = (struct uploader){.settings = settings, .store = store};
    /* Taken before the fork, so that it is held by the time that the library's wait returns. */
    if (session_open(&uploader.session, settings, store) || !uploader.session.store ||
        !take_lock(&uploader))
        return 0;
    pid_t child = fork();
    if (child < 0)
        lock_release(&uploader.lock);
    if (child != 0)
        return child < 0;
    setsid();
    if (chdir("/") == 0)
        serve(&uploader);
    return 0;
}
