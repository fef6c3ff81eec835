/* The address of the remote store, from its URL:
 *
 *   redis://[[USER:]PASSWORD@]HOST[:PORT][/DATABASE]
 *   unix://[[USER:]PASSWORD@]/PATH[?db=DATABASE]
 *
 * rediss:// is for TLS, and redis+unix:// is the same as unix://. An IPv6 HOST has brackets. */
#ifndef BASE_ADDRESS_H
#define BASE_ADDRESS_H

#include "base/buffer.h"

struct peer {
    char host[256]; /* or the socket's path */
    int port;       /* zero for a Unix socket */
};

struct address {
    struct peer peer;
    char user[256], password[1024];
    int database;
    bool uses_tls;
};

/* Returns NULL, or what is wrong, in words that show no part of the URL. */
const char *address_parse(struct address *address, const char *url);

/* Parses HOST[:PORT], as URLs and Redis's redirects have it. */
bool address_parse_peer(struct peer *peer, struct bytes text);

/* HOST:PORT or the socket's path, for messages. */
struct peer_name {
    char text[280];
};
struct peer_name address_name(const struct peer *peer);

#endif
