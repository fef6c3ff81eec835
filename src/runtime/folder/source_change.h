/* Comparing two versions of a program's source. */
#ifndef RUNTIME_FOLDER_SOURCE_CHANGE_H
#define RUNTIME_FOLDER_SOURCE_CHANGE_H

#include "base/buffer.h"

/* Roughly how many bytes differ, found in linear time. */
size_t source_change_size(struct bytes before, struct bytes now);

/* Appends the first difference, such as `line 3: "int a1;" → "int a2;"`, if there is one. */
void source_change_describe(struct bytes before, struct bytes now, struct buffer *text);

#endif
