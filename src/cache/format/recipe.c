/* The format of a recipe. */
#include "cache/format/recipe.h"

#include "cache/format/entry.h"
#include "cache/format/fields.h"
#include "cache/format/record.h"

#define MAGIC "KILNRCPE"

/* These numbers are stored: never change or reuse one. */
enum {
    TAG_DRAFT = 1,
    TAG_REQUEST = 2,
    TAG_WORKING_FOLDER = 3,
    TAG_ENVIRONMENT = 4,
    TAG_CACHE_SIZE = 5,
    TAG_WANTED = 6,
    TAG_REASON = 7,
    TAG_OUTCOME = 8,
    TAG_TIME = 9,
    TAG_DRIVER_PATHS = 10,
    TAG_DRIVER_OWNERS = 11,
    TAG_MOUNT_NAMESPACE = 12
};

bool recipe_encode(const struct recipe *recipe, struct buffer *file)
{
    record_begin(file, MAGIC);
    fields_add(file, TAG_DRAFT, recipe->draft);
    fields_add(file, TAG_REQUEST, recipe->request);
    fields_add(file, TAG_WORKING_FOLDER, recipe->working_folder);
    fields_add(file, TAG_ENVIRONMENT, recipe->environment);
    fields_add_number(file, TAG_CACHE_SIZE, recipe->cache_size);
    fields_add_number(file, TAG_WANTED, recipe->wanted);
    fields_add(file, TAG_REASON, recipe->reason);
    fields_add_number(file, TAG_OUTCOME, recipe->outcome);
    fields_add_number(file, TAG_TIME, recipe->time);
    if (recipe->driver_paths.size) {
        fields_add(file, TAG_DRIVER_PATHS, recipe->driver_paths);
        fields_add(file, TAG_DRIVER_OWNERS, recipe->driver_owners);
    }
    if (recipe->mount_namespace)
        fields_add_number(file, TAG_MOUNT_NAMESPACE, recipe->mount_namespace);
    return record_seal(file);
}

const char *recipe_decode(struct bytes file, struct recipe *recipe)
{
    struct bytes fields;
    const char *fault = record_open(file, MAGIC, &fields);
    if (!fault)
        *recipe = (struct recipe){
            .draft = fields_find(fields, TAG_DRAFT),
            .request = fields_find(fields, TAG_REQUEST),
            .working_folder = fields_find(fields, TAG_WORKING_FOLDER),
            .environment = fields_find(fields, TAG_ENVIRONMENT),
            .driver_paths = fields_find(fields, TAG_DRIVER_PATHS),
            .driver_owners = fields_find(fields, TAG_DRIVER_OWNERS),
            .mount_namespace = fields_find_number(fields, TAG_MOUNT_NAMESPACE),
            .cache_size = fields_find_number(fields, TAG_CACHE_SIZE),
            /* Unknown flags are dropped, or the finisher would set them without the work. */
            .wanted = fields_find_number(fields, TAG_WANTED) & ENTRY_KNOWN_FLAGS,
            .reason = fields_find(fields, TAG_REASON),
            .outcome = fields_find_number(fields, TAG_OUTCOME),
            .time = fields_find_number(fields, TAG_TIME),
        };
    return fault;
}
