/* The team's store without a driver: addresses, logins, envelopes, connections and a cluster. */
#include "team/client.h"

#include "remote/tls.h"

#include <netinet/in.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void each_form_of_url_is_read(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"redis://host", "||host:6379|0|0"},
        {"REDIS://10.0.0.1:7/", "||10.0.0.1:7|0|0"},
        {"valkey://ann:pw@host:65535/12", "ann|pw|host:65535|12|0"},
        {"rediss://:pw@host", "|pw|host:6379|0|1"},
        {"redis://pw@[::1]", "|pw|[::1]:6379|0|0"},
        {"redis://a%3Ab:p@/:%41%4@[fe80::1%25eth0]:1/2", "a:b|p@/:A%4|[fe80::1%eth0]:1|2|0"},
        {"unix:///run/a@/b%20c", "||/run/a@/b c|0|0"},
        {"redis+unix://ann:pw@/run/r?db=3", "ann|pw|/run/r|3|0"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct address address;
        assert_null(address_parse(&address, cases[i][0]));
        assert_string_equal(text_of("%s|%s|%s|%d|%d", address.user, address.password,
                                    address_name(&address.peer).text, address.database,
                                    address.uses_tls),
                            cases[i][1]);
    }
}

static void wrong_setting_is_named_and_not_quoted(void **state)
{
    (void)state;
    const char *const cases[][3] = {
        {"KILN_REMOTE", "http://hush@host", "must start with redis://"},
        {"KILN_REMOTE", "redis://hush@", "needs a host"},
        {"KILN_REMOTE", "redis://ann:hush", "needs a host"},
        {"KILN_REMOTE", "redis://hush@host:0", "port from 1 to 65535"},
        {"KILN_REMOTE", "redis://hush@host:65536", "port from 1 to 65535"},
        {"KILN_REMOTE", "redis://hush@::1:6379", "needs brackets"},
        {"KILN_REMOTE", "redis://host/0?password=hush", "/DATABASE"},
        {"KILN_REMOTE", "redis://hush%00@host", "NUL"},
        {"KILN_REMOTE", "unix://hush@socket", "whole path"},
        {"KILN_REMOTE", text_of("unix:///hush%0103d", 0), "at most 107 bytes"},
        {"KILN_REMOTE", "unix:///socket?hush", "?db=NUMBER"},
        {"KILN_REMOTE_SECRET", text_of("hush%02000d", 0), "too long"},
        {"KILN_REMOTE_NAMESPACE", "hush*", "KILN_REMOTE_NAMESPACE"},
        {"KILN_REMOTE_WAIT", "-1", "must be seconds"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        static struct settings settings;
        struct error error = {0};
        setenv("KILN_REMOTE", "redis://127.0.0.1", 1);
        setenv(cases[i][0], cases[i][1], 1);
        assert_int_equal(settings_resolve(&settings, NULL, &error), CL_INVALID_VALUE);
        assert_contains(error_text(&error), cases[i][2]);
        assert_lacks(error_text(&error), "hush");
        error_clear(&error);
        unsetenv(cases[i][0]);
    }
}

static void no_socket_opens_without_a_secret_or_the_tls_asked_for(void **state)
{
    (void)state;
    struct server *server = start_team();
    setenv("KILN_REMOTE_SECRET", " \n", 1);
    assert_contains(fetch_sample(1), "there is no secret");
    unsetenv("KILN_REMOTE_SECRET");
    assert_contains(fetch_sample(1), "set KILN_REMOTE_SECRET");
    setenv("KILN_REMOTE_SECRET_FILE", "hush", 1);
    assert_contains(fetch_sample(1), "KILN_REMOTE_SECRET_FILE cannot be read");
    assert_lacks(fetch_sample(1), "hush");
    if (!tls_is_available) {
        write_text("hush", TEAM_SECRET);
        setenv("KILN_REMOTE", text_of("rediss://127.0.0.1:%d", server->port), 1);
        assert_contains(fetch_sample(1), "rediss:// needs TLS");
    }
    assert_int_equal(server_number(server, "total_connections_received"), 1);
}

static void only_the_same_secret_key_and_namespace_open_an_entry(void **state)
{
    (void)state;
    struct server *server = start_team();
    assert_string_equal(upload_sample(1), "stored");
    unsetenv("KILN_REMOTE_SECRET");
    write_text("secret", "\xef\xbb\xbf" TEAM_SECRET "\r\n");
    setenv("KILN_REMOTE_SECRET_FILE", "secret", 1);
    assert_string_equal(fetch_sample(1), "found");
    write_text("secret", "another");
    assert_string_equal(fetch_sample(1), "foreign");

    setenv("KILN_REMOTE_SECRET", TEAM_SECRET, 1);
    server_ask(server, "COPY %s %s", sample_name("kiln", 1), sample_name("kiln", 2));
    assert_string_equal(fetch_sample(2), "false");
    setenv("KILN_REMOTE_NAMESPACE", "other", 1);
    assert_string_equal(fetch_sample(1), "absent");
    server_ask(server, "COPY %s %s", sample_name("kiln", 1), sample_name("other", 1));
    assert_string_equal(fetch_sample(1), "false");
    assert_string_equal(upload_sample(1), "stored");
    assert_string_equal(fetch_sample(1), "found");
}

static void any_changed_or_missing_byte_is_noticed(void **state)
{
    (void)state;
    struct seal seal = {digest_of(bytes_of(TEAM_SECRET)), "kiln"};
    struct digest key = digest_of(bytes_of("key"));
    struct buffer envelope = {0};
    struct bytes entry = {0};
    envelope_wrap(&seal, &key, bytes_of("an entry"), &envelope);
    for (size_t i = 0; i < envelope.size; i++) {
        assert_int_equal(envelope_open(&seal, &key, (struct bytes){envelope.data, i}, &entry),
                         ENVELOPE_INVALID);
        envelope.data[i] ^= 1;
        assert_int_not_equal(envelope_open(&seal, &key, buffer_bytes(&envelope), &entry),
                             ENVELOPE_AUTHENTIC);
        envelope.data[i] ^= 1;
    }
    assert_null(entry.data);
    assert_int_equal(envelope_open(&seal, &key, buffer_bytes(&envelope), &entry),
                     ENVELOPE_AUTHENTIC);
    assert_true(bytes_are(entry, "an entry"));
    buffer_free(&envelope);
}

static void database_and_expiry_are_as_set_over_a_unix_socket(void **state)
{
    (void)state;
    struct server *server = start_team();
    setenv("KILN_REMOTE", text_of("unix://%s?db=3", server->socket), 1);
    const struct {
        const char *setting;
        long long least, most;
    } lives[] = {{"", 29LL * 86400, 30LL * 86400}, {"5000", 4000, 5000}, {"0", -1, -1}};
    server_ask(server, "SELECT 3");
    for (size_t i = 0; i < COUNT_OF(lives); i++) {
        setenv("KILN_REMOTE_EXPIRY", lives[i].setting, 1);
        assert_string_equal(upload_sample(1), "stored");
        long long life = server_ask(server, "TTL %s", sample_name("kiln", 1))->integer;
        assert_true(life >= lives[i].least && life <= lives[i].most);
    }
    setenv("KILN_REMOTE", server->url, 1);
    assert_string_equal(fetch_sample(1), "absent");
    setenv("KILN_REMOTE", text_of("%s/3", server->url), 1);
    assert_string_equal(fetch_sample(1), "found");
    setenv("KILN_REMOTE", text_of("%s/99", server->url), 1);
    assert_contains(fetch_sample(1), "refuses the database's number");
}

static void server_is_reached_over_ipv6(void **state)
{
    (void)state;
    struct sockaddr_in6 address = {.sin6_family = AF_INET6, .sin6_addr = in6addr_loopback};
    int file = socket(AF_INET6, SOCK_STREAM, 0);
    bool has_loopback = !bind(file, (struct sockaddr *)&address, sizeof address);
    close(file);
    if (!has_loopback)
        skip_because("this machine has no address ::1");
    use_url(text_of("redis://[::1]:%d", SERVER("--bind", "::1")->port));
    assert_string_equal(upload_sample(1), "stored");
    assert_string_equal(fetch_sample(1), "found");
}

static void log_in_as(const struct server *server, const char *login)
{
    use_url(text_of("redis://%s127.0.0.1:%d", login, server->port));
}

static void users_do_what_their_rights_allow(void **state)
{
    (void)state;
    struct server *server = start_team();
    server_ask(server, "ACL SETUSER writer on >p@ss ~kiln:* resetchannels +get +set +publish");
    server_ask(server, "ACL SETUSER reader on >hush ~kiln:* +get");
    server_ask(server, "CONFIG SET requirepass plain");
    assert_contains(fetch_sample(1), "needs a password");
    log_in_as(server, "writer:p%40ss@");
    assert_string_equal(upload_sample(1), "stored");
    assert_int_equal(server_calls(server, "publish"), 0);
    log_in_as(server, "reader:hush@");
    assert_contains(upload_sample(2), "'NOPERM'; nothing is sent");
    assert_string_equal(fetch_sample(1), "found");
    log_in_as(server, "writer:hush@");
    assert_contains(fetch_sample(1), "refuses the user or the password");
    assert_lacks(fetch_sample(1), "hush");
    log_in_as(server, "plain@");
    assert_string_equal(fetch_sample(1), "found");
}

enum {
    THREADS = 8,
    ROUNDS = 50
};

/* Returns NULL unless an answer was wrong. */
static void *fetch_often(void *settings)
{
    bool is_right = true;
    for (int round = 0; round < ROUNDS; round++) {
        struct session session;
        session_open(&session, settings, NULL);
        session_check_pause(&session);
        is_right &= fetch_in(&session, round % 3) == (round % 3 ? REMOTE_FOUND : REMOTE_ABSENT) &&
                    !session.error.code;
        session_close(&session);
    }
    return is_right ? NULL : settings;
}

static void connections_are_reused_by_threads_and_not_by_a_forked_child(void **state)
{
    (void)state;
    struct server *server = start_team();
    struct settings *settings = current_settings();
    upload_sample(1);
    upload_sample(2);
    assert_null(fetch_often(settings));
    assert_int_equal(server_number(server, "total_connections_received"), 2);

    pid_t child = fork_for_test();
    if (child == 0)
        _exit(fetch_often(settings) != NULL);
    assert_null(fetch_often(settings));
    int status = -1;
    assert_true(waitpid(child, &status, 0) == child && status == 0);
    assert_int_equal(server_number(server, "total_connections_received"), 3);

    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, fetch_often, settings), 0);
    for (size_t i = 0; i < THREADS; i++) {
        void *fault = settings;
        pthread_join(threads[i], &fault);
        assert_null(fault);
    }
    assert_in_range(server_number(server, "total_connections_received"), 3, 2 + THREADS);
}

static void restart_goes_unnoticed_and_a_full_server_is_still_read(void **state)
{
    (void)state;
    struct server *server = start_team();
    assert_string_equal(upload_sample(1), "stored");
    server_restart(server);
    assert_string_equal(fetch_sample(1), "absent");
    assert_string_equal(upload_sample(1), "stored");
    server_ask(server, "CONFIG SET maxmemory 1");
    assert_contains(upload_sample(2), "is full");
    server_ask(server, "CONFIG SET maxmemory 0");
    assert_contains(upload_sample(2), "is full");
    assert_int_equal(server_calls(server, "set"), 1);
    assert_string_equal(fetch_sample(1), "found");
    setenv("KILN_REMOTE_PAUSE", "0", 1);
    assert_string_equal(upload_sample(2), "stored");
}

/* The first node has no slot that a sample is in, so each command to it is redirected. */
static void form_cluster(struct server *nodes[3], int slot)
{
    for (int i = 0; i < 3; i++) {
        int bus;
        close(bind_loopback(&bus));
        nodes[i] = SERVER("--cluster-enabled", "yes", "--cluster-port", text_of("%d", bus),
                          "--cluster-config-file", text_of("node%d", i));
        server_ask(nodes[i], "CLUSTER SET-CONFIG-EPOCH %d", i + 1);
        const int starts[] = {0, 1, slot + 1, 16384};
        server_ask(nodes[i], "CLUSTER ADDSLOTSRANGE %d %d", starts[i], starts[i + 1] - 1);
        for (int earlier = 0; earlier < i; earlier++)
            server_ask(nodes[earlier], "CLUSTER MEET 127.0.0.1 %d %d", nodes[i]->port, bus);
    }
    for (int i = 0, tries = 0; i < 3; tries++) {
        assert_true(tries < 3000);
        i += strstr(server_ask(nodes[i], "CLUSTER INFO")->str, "cluster_state:ok") != NULL;
        usleep(20000);
    }
}

static void cluster_redirects_are_followed(void **state)
{
    (void)state;
    const int slot = 8000, count = 12;
    struct server *nodes[3];
    form_cluster(nodes, slot);
    use_url(nodes[0]->url);
    for (int i = 0; i < count; i++) {
        assert_string_equal(upload_sample(i), "stored");
        assert_string_equal(fetch_sample(i), "found");
    }
    assert_in_range(server_ask(nodes[1], "DBSIZE")->integer, 1, count - 1);
    assert_in_range(server_ask(nodes[2], "DBSIZE")->integer, 1, count - 1);
    for (int i = 0; i < 3; i++)
        assert_int_equal(server_number(nodes[i], "total_connections_received"), 2);

    const char *name = sample_name("kiln", count);
    int moving = (int)server_ask(nodes[0], "CLUSTER KEYSLOT %s", name)->integer;
    struct server *from = nodes[moving <= slot ? 1 : 2], *to = nodes[moving <= slot ? 2 : 1];
    server_ask(to, "CLUSTER SETSLOT %d IMPORTING %s", moving,
               server_ask(from, "CLUSTER MYID")->str);
    server_ask(from, "CLUSTER SETSLOT %d MIGRATING %s", moving,
               server_ask(to, "CLUSTER MYID")->str);
    assert_string_equal(upload_sample(count), "stored");
    assert_string_equal(fetch_sample(count), "found");
    assert_int_equal(server_calls(to, "asking"), 2);
    assert_int_equal(server_ask(to, "CLUSTER COUNTKEYSINSLOT %d", moving)->integer, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEAM_TEST(each_form_of_url_is_read),
        TEAM_TEST(wrong_setting_is_named_and_not_quoted),
        TEAM_TEST(no_socket_opens_without_a_secret_or_the_tls_asked_for),
        TEAM_TEST(only_the_same_secret_key_and_namespace_open_an_entry),
        TEAM_TEST(any_changed_or_missing_byte_is_noticed),
        TEAM_TEST(database_and_expiry_are_as_set_over_a_unix_socket),
        TEAM_TEST(server_is_reached_over_ipv6),
        TEAM_TEST(users_do_what_their_rights_allow),
        TEAM_TEST(connections_are_reused_by_threads_and_not_by_a_forked_child),
        TEAM_TEST(restart_goes_unnoticed_and_a_full_server_is_still_read),
        TEAM_TEST(cluster_redirects_are_followed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
