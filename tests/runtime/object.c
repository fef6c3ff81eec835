/* Callers' own failures and objects. */
#include "runtime/fixture.h"

struct thing {
    int *destroyed;
    char rest[100];
};

static void destroy(void *object)
{
    ++*((struct thing *)object)->destroyed;
}

static const kiln_object_kind thing_kind = {sizeof thing_kind, sizeof(struct thing), destroy};
static const kiln_object_kind empty_kind = {.struct_size = sizeof empty_kind};

static void only_the_first_failure_sticks(void **state)
{
    (void)state;
    char cause[] = "100%s wrong";
    assert_int_equal(kiln_fail(k, "mine", CL_SUCCESS, cause), CL_SUCCESS);
    assert_int_equal(kiln_fail(k, "mine", CL_INVALID_VALUE, cause), CL_INVALID_VALUE);
    cause[0] = 0;
    assert_int_equal(kiln_fail(k, "later", CL_OUT_OF_RESOURCES, "other"), CL_INVALID_VALUE);
    assert_null(kiln_object_create(k, &thing_kind));
    assert_contains(kiln_error(k), "mine");
    assert_failed(k, CL_INVALID_VALUE, "100%s wrong");
}

static void object_starts_as_zeros_and_is_destroyed_once(void **state)
{
    (void)state;
    static const struct thing zeros;
    int destroyed = 0;
    struct thing *released = kiln_object_create(k, &thing_kind),
                 *left = kiln_object_create(k, &thing_kind);
    assert_memory_equal(released, &zeros, sizeof zeros);
    released->destroyed = left->destroyed = &destroyed;
    kiln_release(k, released);
    assert_int_equal(destroyed, 1);
    kiln_close(k);
    k = NULL;
    assert_int_equal(destroyed, 2);
}

static void object_is_known_by_its_kind_and_its_kiln(void **state)
{
    (void)state;
    kiln *other = kiln_open(NULL);
    void *object = kiln_object_create(k, &empty_kind);
    assert_true(kiln_object_is(k, object, &empty_kind));
    assert_false(kiln_object_is(k, object, &thing_kind));
    assert_false(kiln_object_is(other, object, &empty_kind));
    assert_false(kiln_object_is(NULL, object, &empty_kind));
    assert_false(kiln_object_is(k, kiln_zeros(k, KILN_INT, 1), &empty_kind));
    kiln_release(k, object);
    assert_false(kiln_object_is(k, object, &empty_kind));
    kiln_close(other);
}

static void kept_handles_go_with_their_object_even_after_a_failure(void **state)
{
    (void)state;
    void *outer = kiln_object_create(k, &empty_kind);
    void *inner = kiln_object_keep(k, outer, kiln_object_create(k, &empty_kind));
    cl_mem buffer = kiln_zeros(k, KILN_INT, 1);
    kiln_fail(k, "mine", CL_OUT_OF_RESOURCES, "first");
    assert_ptr_equal(kiln_object_keep(k, inner, buffer), buffer);
    kiln_release(k, outer);
    assert_failed(k, CL_OUT_OF_RESOURCES, "first");
    assert_false(kiln_object_is(k, inner, &empty_kind));
    kiln_release(k, buffer);
    assert_failed(k, CL_INVALID_VALUE, "released it already");
}

static void dropped_handle_goes_at_once_and_the_others_stay(void **state)
{
    (void)state;
    int destroyed[3] = {0};
    void *keeper = kiln_object_create(k, &empty_kind);
    struct thing *things[COUNT_OF(destroyed)];
    for (size_t i = 0; i < COUNT_OF(things); i++) {
        things[i] = kiln_object_keep(k, keeper, kiln_object_create(k, &thing_kind));
        things[i]->destroyed = &destroyed[i];
    }
    assert_int_equal(kiln_object_drop(k, keeper, NULL), CL_SUCCESS);
    kiln_object_drop(k, things[0], things[1]);
    assert_int_equal(destroyed[1], 0);
    kiln_object_drop(k, keeper, things[1]);
    assert_failed(k, CL_INVALID_VALUE, "does not keep that handle");
    assert_memory_equal(destroyed, ((int[]){0, 1, 0}), sizeof destroyed);
    kiln_object_drop(k, keeper, things[1]);
    assert_failed(k, CL_INVALID_VALUE, "does not keep that handle");
    kiln_release(k, keeper);
    assert_memory_equal(destroyed, ((int[]){1, 1, 1}), sizeof destroyed);
}

static void wrong_kinds_and_handles_are_refused(void **state)
{
    (void)state;
    int stranger = 0;
    assert_null(kiln_object_create(k, NULL));
    assert_failed(k, CL_INVALID_VALUE, "the kind is NULL");
    assert_null(kiln_object_create(k, &(kiln_object_kind){sizeof thing_kind, SIZE_MAX, NULL}));
    assert_failed(k, CL_OUT_OF_HOST_MEMORY, "kiln_object_create");
    void *object = kiln_object_create(k, &empty_kind);
    assert_null(kiln_object_keep(k, object, NULL));
    assert_fine(k);
    kiln_object_keep(k, object, &stranger);
    assert_failed(k, CL_INVALID_VALUE, "the handle is none of this kiln's");
    kiln_object_keep(k, &stranger, object);
    assert_failed(k, CL_INVALID_VALUE, "the object is none of this kiln's");
}

static void failure_without_a_kiln_replaces_the_threads(void **state)
{
    (void)state;
    kiln_fail(NULL, "first", CL_INVALID_VALUE, "one");
    assert_int_equal(kiln_fail(NULL, "second", CL_MAP_FAILURE, "100%s"), CL_MAP_FAILURE);
    assert_int_equal(kiln_fail(NULL, "third", CL_SUCCESS, "none"), CL_MAP_FAILURE);
    assert_contains(kiln_error(NULL), "second");
    assert_failed(NULL, CL_MAP_FAILURE, "100%s");
}

static void attachment_is_found_by_handle_and_kind_and_goes_with_the_handle(void **state)
{
    (void)state;
    int destroyed = 0;
    cl_mem buffer = kiln_zeros(k, KILN_INT, 1);
    const void *handles[] = {buffer, k};
    for (size_t i = 0; i < COUNT_OF(handles); i++) {
        assert_null(kiln_object_find(k, handles[i], &thing_kind));
        struct thing *thing = kiln_object_attach(k, handles[i], &thing_kind);
        assert_null(thing->destroyed);
        thing->destroyed = &destroyed;
        assert_null(kiln_object_find(k, handles[i], &empty_kind));
        assert_non_null(kiln_object_attach(k, handles[i], &empty_kind));
        assert_null(kiln_object_attach(k, handles[i], &thing_kind));
        assert_ptr_equal(kiln_object_find(k, handles[i], &thing_kind), thing);
        assert_failed(k, CL_INVALID_VALUE, "of this kind already");
    }
    assert_null(kiln_object_attach(k, &destroyed, &thing_kind));
    assert_failed(k, CL_INVALID_VALUE, "none of this kiln's");
    assert_null(kiln_object_attach(k, k, NULL));
    assert_failed(k, CL_INVALID_VALUE, "the kind is NULL");
    assert_null(kiln_object_find(NULL, NULL, &thing_kind));
    kiln_release(k, buffer);
    assert_int_equal(destroyed, 1);
    kiln_close(k);
    k = NULL;
    assert_int_equal(destroyed, 2);
}

static cl_uint references_to(cl_mem memory)
{
    cl_uint count = 0;
    clGetMemObjectInfo(memory, CL_MEM_REFERENCE_COUNT, sizeof count, &count, NULL);
    return count;
}

static void adopting_takes_one_reference_even_if_it_fails(void **state)
{
    (void)state;
    cl_mem raw = clCreateBuffer(kiln_context(k), CL_MEM_READ_WRITE, 8, NULL, NULL);
    clRetainMemObject(raw);
    assert_ptr_equal(kiln_memory_adopt(k, raw, KILN_FLOAT), raw);
    assert_int_equal(kiln_buffer_type(k, raw), KILN_FLOAT);
    clRetainMemObject(raw);
    assert_null(kiln_memory_adopt(k, raw, KILN_INT));
    assert_failed(k, CL_INVALID_MEM_OBJECT, "owns that memory already");
    assert_int_equal(references_to(raw), 2);
    kiln_release(k, raw);
    clRetainMemObject(raw);
    assert_null(kiln_memory_adopt(k, raw, 77));
    assert_failed(k, CL_INVALID_VALUE, "77 is no kiln_type");
    assert_int_equal(references_to(raw), 1);
    clReleaseMemObject(raw);
    assert_null(kiln_memory_adopt(k, NULL, KILN_INT));
    assert_failed(k, CL_INVALID_MEM_OBJECT, "kiln_memory_adopt");
}

static void withheld_memory_is_refused_until_it_is_given_back(void **state)
{
    (void)state;
    int value = 5;
    cl_mem buffer = kiln_zeros(k, KILN_INT, 1);
    kiln_memory_withhold(k, buffer, "is 100%s away");
    kiln_read(k, buffer, &value, sizeof value);
    assert_int_equal(value, 5);
    kiln_memory_withhold(k, buffer, NULL);
    assert_failed(k, CL_INVALID_OPERATION, "is 100%s away");
    kiln_read(k, buffer, &value, sizeof value);
    assert_int_equal(value, 0);
    kiln_memory_withhold(k, NULL, "is away");
    assert_failed(k, CL_INVALID_MEM_OBJECT, "none of this kiln's");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(only_the_first_failure_sticks),
        KILN_TEST(object_starts_as_zeros_and_is_destroyed_once),
        KILN_TEST(object_is_known_by_its_kind_and_its_kiln),
        KILN_TEST(kept_handles_go_with_their_object_even_after_a_failure),
        KILN_TEST(dropped_handle_goes_at_once_and_the_others_stay),
        KILN_TEST(wrong_kinds_and_handles_are_refused),
        KILN_TEST(failure_without_a_kiln_replaces_the_threads),
        KILN_TEST(attachment_is_found_by_handle_and_kind_and_goes_with_the_handle),
        KILN_TEST(adopting_takes_one_reference_even_if_it_fails),
        KILN_TEST(withheld_memory_is_refused_until_it_is_given_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
