/* Using the team's store from a test, as the variables say. */
#ifndef TESTS_TEAM_CLIENT_H
#define TESTS_TEAM_CLIENT_H

#include "team/server.h"

#include "remote/remote.h"

/* Later processes have the cache folder of this name. */
void use_machine(const char *name);

/* Until the test ends. */
struct settings *current_settings(void);

/* Samples are small entries that no driver made, told apart by a number. Each call is a session of
 * its own on the current folder, and returns the obstacle, or else one word. */
const char *upload_sample(int number); /* stored or dropped */
const char *fetch_sample(int number);  /* found, absent, foreign or false */
const char *sample_name(const char *name_space, int number);

/* Safe on any thread. */
enum remote_find fetch_in(struct session *session, int number);

#endif
