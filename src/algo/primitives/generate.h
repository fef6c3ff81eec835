/* The source of a call's kernels. It has, in this order:
 *
 *   the user's source
 *   kiln_FIELD_type, kiln_FIELD_word   each variable's type, and the unit that a chunk is loaded in
 *   kiln_scope                         a struct with a field for each variable
 *   kiln_elements                      a struct with the element of each buffer that is used so
 *   the user's expressions, as functions
 *   GROUP, ROWS, CHUNK and the call's settings
 *   PARAMETERS, ARGUMENTS              the kernels' parameters, and their names
 *   EACH_LOADED(X), EACH_STORED(X)     X(FIELD) for the fields of kiln_elements
 *   the files from kernels/
 *
 * The user's macros are undefined around Kiln's text, Kiln's macros come after the user's text, and
 * its other names start with kiln_, so that neither disturbs the other. */
#ifndef ALGO_PRIMITIVES_GENERATE_H
#define ALGO_PRIMITIVES_GENERATE_H

#include "algo/primitives/call.h"

/* A line with this and a label starts each part that the user is responsible for: a function, which
 * has its own label, or one of those below. NVIDIA's compiler would ignore a #line. */
#define PART_MARK "// kiln: "
#define SOURCE_LABEL "the source"
#define TYPE_LABEL "the type of " /* and a variable's name */
#define SIZE_LABEL "the size of "
#define NAME_LABEL "the name of "

/* Appends bytes that differ whenever the source does. It is much quicker than making that. */
void generate_key(const struct call *call, struct buffer *key);

void generate_source(const struct call *call, struct buffer *source);

#endif
