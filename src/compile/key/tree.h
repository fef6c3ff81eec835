/* A tree is a request's source and headers in memory, taken as the files of one folder. These
 * functions work out which of them an include finds. */
#ifndef COMPILE_KEY_TREE_H
#define COMPILE_KEY_TREE_H

#include "cache/scan/scan.h"
#include "compile/key/request.h"

/* Appends the tree's -I folders, each followed by a NUL: those of request.folders that hold one of
 * its headers, and then its top. Each is a prefix of header names, so it is "" or ends with a
 * slash. */
void tree_list_folders(const struct request *request, struct buffer *folders);

/* A scan's `find_header`, with those as its `header_folders`. */
enum scan_answer tree_find_header(const struct scan_input *input, struct bytes includer,
                                  struct bytes name, enum scan_form form);

#endif
