/* kiln cache watch, and what kiln cache stats says of the team's store. */
#include "scenario/scenario.h"
#include "team/server.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define WATCH KILN_PROGRAM, "cache", "watch"

/* Polls for up to a minute, while the process runs. */
static void await_text(int file, const char *part)
{
    char text[4096] = "";
    for (int tries = 0; tries < 12000 && !strstr(text, part); tries++) {
        usleep(5000);
        assert_true(pread(file, text, sizeof text - 1, 0) >= 0);
    }
    assert_contains(text, part);
}

static void lines_come_at_once_across_a_restart_until_an_interrupt(void **state)
{
    (void)state;
    struct server *server = start_team();
    const char *name = text_of("%064d", 1);
    struct process watch = START(WATCH, "--json", "--timeout", "120");
    await_text(watch.err_file, "watching");
    server_stop(server);
    await_text(watch.err_file, "trying again");
    server_restart(server);
    await_text(watch.err_file, "watching again");
    server_ask(server, "PUBLISH kiln:entries:%s %s", name, name);
    await_text(watch.out_file, "}\n");
    kill(watch.id, SIGINT);
    watch = process_finish(watch);
    assert_exit(watch, 0);
    assert_string_equal(
        watch.out,
        text_of("{\"channel\": \"kiln:entries:%s\", \"key\": \"%s\", \"pulled\": false}\n", name,
                name));
}

static void pull_warms_a_node_for_its_own_devices(void **state)
{
    (void)state;
    struct server *server = start_team();
    const char *other = text_of("%064d", 1);
    struct process watch = START(WATCH, "--pull", "--count", "1", "--timeout", "120");
    await_text(watch.err_file, "watching");
    server_ask(server, "PUBLISH kiln:entries:%s %s", other, other);
    write_kernel();
    assert_exit(RUN("KILN_CACHE_DIR=maker", KILN_PROGRAM, "build", "k.cl"), 0);
    watch = process_finish(watch);
    assert_exit(watch, 0);
    assert_contains(watch.out, text_of("kiln:entries:%s %s\n", other, other));
    assert_contains(watch.out, " pulled\n");
    assert_answer("7 hit", "KILN_REMOTE=off", ANSWER, "k.cl");
}

static void assert_fails(struct process process, int status, const char *part)
{
    assert_exit(process, status);
    assert_contains(process.err, part);
}

static void watch_fails_with_the_reason(void **state)
{
    (void)state;
    assert_fails(RUN(WATCH), 1, "KILN_REMOTE is not set");
    struct server *server = start_team();
    assert_fails(RUN("KILN_REMOTE_SECRET=", WATCH), 1, "no secret");
    assert_fails(RUN(WATCH, "--count", "1.5"), 2, "whole number");
    assert_fails(RUN(WATCH, "--timeout", "soon"), 2, "seconds");
    assert_fails(RUN(WATCH, "--count", "1", "--timeout", "0.01"), 1, "0 of 1");
    assert_exit(RUN(WATCH, "--timeout", "0.01"), 0);
    server_stop(server);
    assert_fails(RUN(WATCH), 1, "cannot be reached");
}

static void stats_names_the_store_and_its_fault_but_no_password(void **state)
{
    (void)state;
    assert_lacks(RUN(KILN_PROGRAM, "cache", "stats").out, "Team");
    struct server *server = start_team();
    setenv("KILN_REMOTE", text_of("redis://:hunter2@127.0.0.1:%d", server->port), 1);
    const char *out = RUN(KILN_PROGRAM, "cache", "stats").out;
    assert_contains(out, text_of("%s/0, namespace kiln\n", server->url));
    assert_lacks(out, "Team fault");
    assert_contains(RUN("KILN_REMOTE_SECRET=", KILN_PROGRAM, "cache", "stats").out, "no secret");

    write_kernel();
    assert_answer("7 miss", "KILN_FINISH=off", ANSWER, "k.cl");
    out = RUN(KILN_PROGRAM, "cache", "stats", "--json").out;
    assert_contains(out, "refuses the user or the password; it is left alone");
    assert_lacks(out, "hunter2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEAM_TEST(lines_come_at_once_across_a_restart_until_an_interrupt),
        TEAM_TEST(pull_warms_a_node_for_its_own_devices),
        TEAM_TEST(watch_fails_with_the_reason),
        TEAM_TEST(stats_names_the_store_and_its_fault_but_no_password),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
