/* rediss://, where hiredis has TLS. */
#include "remote/tls.h"
#include "remote/command.h"
#include "scenario/scenario.h"
#include "team/server.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define require_tls()                                                                              \
    do {                                                                                           \
        if (!tls_is_available)                                                                     \
            skip_because("Kiln was built with a hiredis that has no TLS");                         \
    } while (0)

static void make_certificate(const char *file, const char *names)
{
    assert_exit(RUN("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test",
                    "-addext", text_of("subjectAltName=%s", names), "-keyout", "key.pem", "-out",
                    file),
                0);
}

/* Its port for TLS is `port`, and its certificate is server.pem. */
static struct server *start_server(const char *names, int *port)
{
    make_certificate("server.pem", names);
    close(bind_loopback(port));
    return SERVER("--tls-port", text_of("%d", *port), "--tls-cert-file", "server.pem",
                  "--tls-key-file", "key.pem", "--tls-auth-clients", "no");
}

struct client {
    const char *host, *authority;
    int port;
    uint32_t timeout_ms;
};

/* Has a megabyte sent there and back. Returns the error, or "". */
static const char *echo(struct client client)
{
    static struct settings settings;
    static char text[1 << 20];
    struct error error = {0};
    struct session session;
    kiln_options options = {.struct_size = sizeof options,
                            .remote = text_of("rediss://%s:%d", client.host, client.port),
                            .remote_secret = TEAM_SECRET,
                            .remote_ca_file = client.authority,
                            .remote_timeout_ms = client.timeout_ms ? client.timeout_ms : 20000};
    assert_int_equal(settings_resolve(&settings, &options, &error), CL_SUCCESS);
    assert_int_equal(session_open(&session, &settings, NULL), CL_SUCCESS);
    memset(text, 'x', sizeof text);
    redisReply *reply =
        command_send(&session, ACCESS_READ, WORDS(bytes_of("ECHO"), {text, sizeof text}));
    if (reply) {
        assert_int_equal(reply->len, sizeof text);
        assert_memory_equal(reply->str, text, sizeof text);
    }
    const char *fault = reply ? "" : text_of("%s", error_text(&session.error));
    freeReplyObject(reply);
    session_close(&session);
    return fault;
}

static void a_certificate_for_an_address_serves_no_name(void **state)
{
    (void)state;
    require_tls();
    int port;
    start_server("IP:127.0.0.1", &port);
    assert_string_equal(echo((struct client){"127.0.0.1", "server.pem", port, 0}), "");
    assert_contains(echo((struct client){"localhost", "server.pem", port, 0}), "hostname mismatch");
}

static void a_certificate_for_a_name_serves_no_address(void **state)
{
    (void)state;
    require_tls();
    int port;
    start_server("DNS:localhost", &port);
    assert_string_equal(echo((struct client){"localhost", "server.pem", port, 0}), "");
    assert_contains(echo((struct client){"127.0.0.1", "server.pem", port, 0}), "address mismatch");
}

static void nothing_is_sent_to_an_untrusted_server(void **state)
{
    (void)state;
    require_tls();
    int port;
    make_certificate("other.pem", "IP:127.0.0.1");
    struct server *server = start_server("IP:127.0.0.1", &port);
    assert_contains(echo((struct client){"127.0.0.1", "other.pem", port, 0}), "is refused");
    assert_contains(echo((struct client){"127.0.0.1", NULL, port, 0}), "is refused");
    assert_contains(echo((struct client){"127.0.0.1", "absent.pem", port, 0}), "absent.pem");
    assert_contains(echo((struct client){"127.0.0.1", "server.pem", server->port, 50}), "TLS");
    assert_int_equal(server_calls(server, "echo"), 0);
}

static void a_silent_or_dead_server_is_an_error_and_no_signal(void **state)
{
    (void)state;
    require_tls();
    int port;
    struct server *server = start_server("IP:127.0.0.1", &port);
    struct client client = {"127.0.0.1", "server.pem", port, 0};
    assert_string_equal(echo(client), "");
    server_stop(server);
    assert_contains(echo(client), "cannot be reached");
    int silent = bind_loopback(&client.port);
    assert_int_equal(listen(silent, 1), 0);
    client.timeout_ms = 50;
    assert_contains(echo(client), "does not answer the TLS handshake in time");
    close(silent);
}

static void pull(const kiln_announcement *announcement, void *team)
{
    assert_int_equal(kiln_team_pull(team, announcement->key), CL_SUCCESS);
}

static void entries_and_announcements_travel_over_tls(void **state)
{
    (void)state;
    require_tls();
    int port;
    start_server("IP:127.0.0.1", &port);
    use_url(text_of("rediss://127.0.0.1:%d", port));
    setenv("KILN_REMOTE_CA_FILE", "server.pem", 1);
    kiln_team *team = kiln_team_subscribe(NULL);
    assert_non_null(team);
    write_kernel();
    assert_answer("7 miss", "KILN_CACHE_DIR=maker", ANSWER, "k.cl");
    assert_int_equal(kiln_team_drain(team, 60000, pull, team), CL_SUCCESS);
    kiln_team_close(team);
    assert_int_equal(count_files("cache/entries/*"), 1);
    assert_answer("7 hit", "KILN_CACHE_DIR=third", ANSWER, "k.cl");
}

int main(void)
{
    (void)signal(SIGPIPE, SIG_DFL);
    const struct CMUnitTest tests[] = {
        TEAM_TEST(a_certificate_for_an_address_serves_no_name),
        TEAM_TEST(a_certificate_for_a_name_serves_no_address),
        TEAM_TEST(nothing_is_sent_to_an_untrusted_server),
        TEAM_TEST(a_silent_or_dead_server_is_an_error_and_no_signal),
        TEAM_TEST(entries_and_announcements_travel_over_tls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
