/* The result of a build, wherever it came from. */
#ifndef COMPILE_BUILT_H
#define COMPILE_BUILT_H

#include "base/buffer.h"

#include <kiln/program.h>

/* Starts as all zeros. */
struct built {
    cl_program program; /* may be set after a failure too */
    kiln_outcome outcome;
    struct buffer reason;     /* for a miss or a bypass */
    struct buffer logs;       /* fields, whose tags are the targets' places */
    struct buffer signatures; /* signature.h */
    /* Of an object or library that was loaded, as a link's inputs (request.h). PoCL 3.1 does not
     * give these back. */
    struct buffer binaries;
    struct buffer origin; /* of an object or a library (parameter_types.h) */
    /* If asked for beforehand, a hit's CL_PROGRAM_BINARIES: zstd frames, tagged as the logs are. */
    bool keeps_binary_frames;
    struct buffer binary_frames;
    struct handoff *handoffs; /* handoff.h */
    double compile_seconds;   /* now, or when the entry was made */
    bool is_machine_code;
    bool is_remote;    /* a hit that came from the team's store */
    bool matches_plan; /* the plan's keys are certain to describe this program */
};

#endif
