/* Where an include finds the headers in memory. */
#include "compile/key/tree.h"

#include "base/file.h"

static bool holds_a_header(const struct request *request, const char *folder)
{
    struct bytes rest = request->parts;
    for (struct bytes name, text; request_next_header(&rest, &name, &text);)
        if (bytes_start_with(name, folder))
            return true;
    return false;
}

void tree_list_folders(const struct request *request, struct buffer *folders)
{
    struct bytes rest = request->folders;
    for (struct bytes folder; request->has_tree && bytes_split(&rest, '\0', &folder);) {
        struct buffer tidy = {0};
        bool is_inside = request_tidy_path(folder, &tidy);
        buffer_append(&tidy, "/", tidy.size > 0);
        if (is_inside && holds_a_header(request, buffer_text(&tidy)))
            buffer_append(folders, buffer_text(&tidy), tidy.size + 1);
        folders->failed |= tidy.failed;
        buffer_free(&tidy);
    }
    buffer_append(folders, "", request->has_tree);
}

static bool is_in_tree(const struct scan_input *input, struct bytes folder, struct bytes name)
{
    struct buffer path = {0}, tidy = {0};
    buffer_format(&path, "./%.*s/%.*s", BYTES_FORMAT(folder), BYTES_FORMAT(name));
    bool is_inside = request_tidy_path(buffer_bytes(&path), &tidy) && !tidy.failed, found = false;
    for (size_t i = 0; is_inside && !found && i < input->header_count; i++)
        found = bytes_equal(input->headers[i].name, buffer_bytes(&tidy));
    buffer_free(&path);
    buffer_free(&tidy);
    return found;
}

enum scan_answer tree_find_header(const struct scan_input *input, struct bytes includer,
                                  struct bytes name, enum scan_form form)
{
    if (bytes_start_with(name, "/"))
        return SCAN_ABSENT;
    size_t up_count = 0;
    bool has_detour = false, has_descended = false; /* through a folder that may not exist */
    for (struct bytes rest = name, step; bytes_split(&rest, '/', &step);) {
        bool goes_up = bytes_are(step, "..");
        up_count += goes_up;
        has_detour |= goes_up && has_descended;
        has_descended |= !goes_up && !bytes_are(step, ".");
    }
    if (up_count > TREE_DEPTH)
        return SCAN_OUT_OF_REACH;
    bool is_beside = is_in_tree(input, file_folder_of(includer), name), is_listed = false;
    for (struct bytes rest = input->header_folders, folder;
         !is_listed && bytes_split(&rest, '\0', &folder);)
        is_listed = is_in_tree(input, folder, name);
    /* tree_build.c can keep the working folder from shadowing a header only if its name has no "."
     * or ".." step. */
    bool is_tidy = !bytes_contain(name, "./");
    if ((is_beside && form == SCAN_QUOTED && !has_detour) || (is_listed && is_tidy))
        return SCAN_CERTAIN;
    return is_beside || is_listed ? SCAN_PRESENT : SCAN_ABSENT;
}
