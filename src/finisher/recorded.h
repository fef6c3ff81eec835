/* Taking up a build that another process recorded, as steps and warming both do. */
#ifndef FINISHER_RECORDED_H
#define FINISHER_RECORDED_H

#include "cache/format/recipe.h"
#include "compile/key/target.h"

/* Copies the salt, the user's addition to every key, from a manifest to the settings. */
void recorded_adopt_salt(struct bytes manifest, struct settings *settings);

/* Enters the recipe's working folder, or `fallback` if that has gone. The key then still matches,
 * unless the folder held a header. */
void recorded_enter_folder(const struct recipe *recipe, const char *fallback);

/* How well a device suits a manifest; zero for not at all. */
typedef int device_score_function(const struct target *target, struct bytes manifest);

/* Fills `best`, which starts as all zeros, with the first device that suits best, if any does. */
bool recorded_find_device(struct bytes manifest, device_score_function *rate, struct target *best);

#endif
