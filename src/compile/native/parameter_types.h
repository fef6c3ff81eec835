/* Finding what the type names of kernel parameters stand for. A driver reports "real*", and
 * checking an argument needs to know that this means "float*". */
#ifndef COMPILE_NATIVE_PARAMETER_TYPES_H
#define COMPILE_NATIVE_PARAMETER_TYPES_H

#include "compile/key/plan.h"

/* Appends SIGNATURE_TYPE and SIGNATURE_OBJECT fields to the signatures of a program that was just
 * built or linked. Where its text does not tell, that costs another, smaller compile. Returns false
 * if a header has changed meanwhile. */
bool parameter_types_find(const struct plan *plan, struct bytes objects, struct buffer *signatures);

/* An object has no signatures until it is linked, and by then its typedefs are gone. So a link is
 * told its `objects`, those in its libraries too, with the origin of each: what it was compiled
 * from. Both are kept in memory only. */
void parameter_types_write_origin(const struct plan *plan, struct buffer *origin);

/* Appends one input of a link. `origin` is empty if it is not known; a library's is its objects. */
void parameter_types_add_input(struct buffer *objects, struct bytes origin, struct bytes binary);

#endif
