/* One client's hits on the team's store: each connects, fetches, authenticates and renews. */
#include "remote/connection.h"
#include "remote/remote.h"

#include "support.h"

static size_t hit(struct session *session, const struct digest *key)
{
    struct buffer file = {0};
    struct entry entry;
    if (remote_fetch(session, key, &file, &entry) != REMOTE_FOUND)
        fail("the entry was not fetched: %s", error_text(&session->error));
    remote_renew(session, key);
    size_t size = file.size;
    buffer_free(&file);

    /* So that the next hit connects anew, as another process would. */
    double deadline = 0;
    connection_close(connection_take(&session->peer, session->settings, &session->login, &deadline,
                                     &session->error));
    return size;
}

int main(int argc, char **argv)
{
    const int hits = 1500;
    static struct settings settings;
    struct error error = {0};
    struct session session;
    struct digest key;
    if (argc != 2 || !digest_parse(bytes_of(argv[1]), &key))
        fail("usage: time-team KEY");
    if (settings_resolve(&settings, NULL, &error))
        fail("%s", error_text(&error));
    if (session_open(&session, &settings, NULL))
        fail("%s", error_text(&session.error));
    size_t size = 0;
    for (int i = 0; i < hits; i++)
        size = hit(&session, &key);
    report("hits", hits);
    report("bytes", (double)size);
    session_close(&session);
    return 0;
}
