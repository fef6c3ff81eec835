/* A manifest lists, as fields (fields.h), everything that decides a build's code for one device.
 * The cache key is its digest. Entries keep it, so that a miss can be explained. */
#ifndef CACHE_FORMAT_MANIFEST_H
#define CACHE_FORMAT_MANIFEST_H

#include "cache/format/digest.h"

/* Raise this if a change in Kiln makes the same manifest mean different code. */
#define MANIFEST_VERSION 1

/* The MANIFEST_KIND of a program that is made from a binary. */
#define MANIFEST_BINARY_KIND "build binary"

/* These numbers are stored: never change or reuse one. */
enum manifest_tag {
    MANIFEST_FORMAT = 1, /* number: MANIFEST_VERSION */
    MANIFEST_KIND = 2,   /* text: the kind of build */
    MANIFEST_SOURCE = 3, /* digest of the source, the IL or the binary */
    MANIFEST_OPTION = 4, /* one option; a bare -I where the folder's path changes no code */
    MANIFEST_SALT = 5,
    MANIFEST_VARIABLE = 6,       /* NAME=VALUE of a driver's variable that changes code */
    MANIFEST_INCLUDE = 7,        /* fields: INCLUDE_NAME, then an INCLUDE_PLACE for each place */
    MANIFEST_WORKING_FOLDER = 8, /* only where paths end up in the code */
    MANIFEST_HEADER = 9,         /* a header in memory: digest, then name; or their folders */
    MANIFEST_CONSTANT = 10,      /* a specialization constant: 4 bytes of id, then its value */
    MANIFEST_INPUT = 11,         /* digest of a binary that is linked */
    MANIFEST_COMPILER = 12,      /* NAME=VALUE: a library of the compiler, and which build of it */
    MANIFEST_CHIP = 13,          /* text that tells apart chips that have one name */
    MANIFEST_DEBUG_KEY = 14,     /* NAME=DIGEST of a variable that may be a driver's */
    MANIFEST_DEFINITIONS = 15,   /* number: bytes of the source that __LINE__ does not count */

    MANIFEST_PLATFORM = 16,
    MANIFEST_PLATFORM_VERSION = 17,
    MANIFEST_DEVICE = 18,
    MANIFEST_VENDOR = 19,
    MANIFEST_DEVICE_VERSION = 20,
    MANIFEST_DRIVER = 21,
    MANIFEST_ABILITIES = 22 /* digest of the extensions and the limits that a compiler sees */
};

enum include_tag {
    INCLUDE_NAME = 1, /* as written */
    INCLUDE_PLACE = 2 /* empty if no file is there; else its digest, then 4 bytes that number it */
};

/* The digest of the fields for platform, device and driver. */
struct digest manifest_identity(struct bytes manifest);

#endif
