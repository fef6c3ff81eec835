/* Sending a Redis command within a session. It goes over an idle connection if there is one, and
 * follows a cluster's redirects. This header has hiredis's types, so only this folder includes it.
 */
#ifndef REMOTE_COMMAND_H
#define REMOTE_COMMAND_H

#include "remote/connection.h"
#include "remote/session.h"

/* What it means for the session if the server answers a command with an error. */
enum access {
    ACCESS_READ,    /* the session fails */
    ACCESS_WRITE,   /* writes stop, and reads go on */
    ACCESS_OPTIONAL /* nothing */
};

/* Returns the reply, for freeReplyObject(). NULL if there is none or it is an error. */
redisReply *command_send(struct session *session, enum access access, struct redis_words words);

#endif
