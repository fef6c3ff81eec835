/* Adding entries to the outbox, and waiting for the uploader. */
#include "compile/finish/uploads.h"

#include "base/clock.h"
#include "cache/store/entry_state.h"
#include "compile/finish/launcher.h"
#include "remote/outbox.h"

bool uploads_are_allowed(const struct session *session)
{
    return session->store && session->may_record && !session->settings->is_readonly;
}

void uploads_start(const struct session *session, const struct settings *settings,
                   const struct log *log)
{
    struct error error = {0};
    if (settings->finish != KILN_FINISH_OFF && !session_write_error(session) &&
        !outbox_has_uploader(session) && launcher_start_uploader(settings, &error) && log)
        log_warning(log, "a build is not uploaded: %s", error_text(&error));
    error_clear(&error);
}

bool uploads_queue(const struct settings *settings, const struct store *store,
                   const struct digest *key, enum upload_condition condition)
{
    if (!settings->remote.is_set)
        return false;
    /* An entry may become pending at exit, when a log function's data is gone. */
    const struct log *log = condition == UPLOAD_UNLESS_DELIVERED ? &settings->log : NULL;
    struct session session;
    bool is_queued = !session_open(&session, settings, store) && uploads_are_allowed(&session) &&
                     (condition == UPLOAD_WHEN_FINISHED || !outbox_has_receipt(&session, key));
    if (is_queued) {
        outbox_add(&session, (struct upload){*key, *key, settings->cache == KILN_CACHE_REFRESH});
        session_check_pause(&session);
        uploads_start(&session, settings, log);
    }
    if (log && session_write_error(&session))
        log_warning(log, "%s", session_write_error(&session));
    session_close(&session);
    return is_queued;
}

/* Whether the uploader could send an entry now, and has yet to. */
static bool is_due(const struct session *session, const struct digest *key)
{
    return outbox_has(session, key) && entry_state(session->store, key) != ENTRY_PENDING &&
           store_has(session->store, AREA_ENTRIES, key);
}

/* A NULL key stands for any. */
static bool is_undelivered(const struct session *session, const struct digest *key)
{
    if (key)
        return is_due(session, key);
    upload_list uploads = {0};
    outbox_list(session, &uploads);
    bool is_any = false;
    for (size_t i = 0; i < uploads.count && !is_any; i++)
        is_any = is_due(session, &uploads.items[i].key);
    ARRAY_FREE(&uploads);
    return is_any;
}

void uploads_await(const struct settings *settings, const struct store *store,
                   const struct digest *key, double deadline, const struct log *log)
{
    if (!settings->remote.is_set || settings->finish == KILN_FINISH_OFF)
        return;
    struct session session;
    /* Twice: an uploader that was just leaving may have looked before the entry was done. */
    for (int round = 0; round < 2; round++) {
        if (!session_open(&session, settings, store) && uploads_are_allowed(&session) &&
            is_undelivered(&session, key)) {
            session_check_pause(&session);
            uploads_start(&session, settings, log);
            for (double start = clock_now(); is_undelivered(&session, key) &&
                                             outbox_has_uploader(&session) &&
                                             clock_now() < deadline;)
                clock_pause(start);
        }
        if (round && log && session_write_error(&session))
            log_warning(log, "%s", session_write_error(&session));
        session_close(&session);
    }
}
