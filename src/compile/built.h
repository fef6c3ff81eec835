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
    struct buffer logs;       /* fields, whose tags are the targets' indexes */
    struct buffer signatures; /* signature.h */
    /* For an object or a library that was a hit: its binaries, in the form of a link's inputs
     * (request.h). They are kept because PoCL 3.1 cannot export them again. */
    struct buffer binaries;
    struct buffer origin; /* of an object or a library (parameter_types.h) */
    /* If the caller sets this before the build, a hit fills `binary_frames` with its
     * CL_PROGRAM_BINARIES, as zstd frames that are tagged like the logs. A miss puts there any that
     * it has exported anyway. */
    bool keeps_binary_frames;
    struct buffer binary_frames;
    struct handoff *handoffs; /* the work that is left (finish/handoff.h) */
    double compile_seconds;   /* now, or when the entry was made */
    bool is_machine_code;
    bool is_remote;    /* a hit that came from the remote store */
    bool matches_plan; /* the plan's keys are certain to describe this program */
};

#endif
