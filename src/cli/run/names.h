/* Words of the form NAME or NAME=TEXT, and the kernel's parameters that they name. */
#ifndef CLI_RUN_NAMES_H
#define CLI_RUN_NAMES_H

#include "cli/command.h"

#include <kiln/kiln.h>

/* Whether the word has both a name and a text. */
bool is_assignment(const char *word);

/* What follows "NAME=", or "" if there is nothing. */
const char *assigned_text(const char *word);

/* Each must be an assignment, with a name of its own. */
enum status check_assignments(struct word_list assignments);

/* There must be one for each parameter, and no other. */
enum status match_assignments(const kiln_signature *signature, struct word_list assignments);

/* The parameter's text, or NULL. */
const char *find_assignment(struct word_list assignments, const kiln_parameter *parameter);

/* The count of parameters, if none has the word's name. */
size_t find_parameter(const kiln_signature *signature, const char *word);

/* Reports `problem`, the word's name and the signature. */
enum status refuse_name(const kiln_signature *signature, const char *problem, const char *word);

/* A copy of a signature that had no names, with some. */
struct named_signature {
    kiln_signature signature;
    kiln_parameter *parameters;
    const kiln_parameter **pointers;
};

/* The parameters take the names of the assignments, in order. */
void names_borrow(struct named_signature *named, const kiln_signature *real,
                  struct word_list assignments);

/* `named` may be all zeros. */
void names_free(struct named_signature *named);

#endif
