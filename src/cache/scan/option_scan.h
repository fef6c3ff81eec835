/* What the include scan takes from build options: folders, definitions and reasons to bypass. */
#ifndef CACHE_SCAN_OPTION_SCAN_H
#define CACHE_SCAN_OPTION_SCAN_H

#include "cache/scan/walk.h"

/* Starts as all zeros. */
struct option_findings {
    struct buffer define_lines; /* a #define line for each way to read each -D */
    struct buffer stray_words;  /* that a driver might take for files, each followed by a NUL */
    bool has_raw_strings;       /* the language is C++ */
};

/* Adds to `findings`, and gives the walk every folder that the options could name. */
void option_scan(struct walk *walk, struct bytes options, struct option_findings *findings);

#endif
