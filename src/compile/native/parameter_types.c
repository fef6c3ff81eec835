/* Finding the types behind the names in a program's signatures: from its text where that is plain
 * (typedefs.h), and else from the compiler (type_probe.h). */
#include "compile/native/parameter_types.h"

#include "base/array.h"
#include "base/type.h"
#include "cache/format/fields.h"
#include "cache/scan/lexer.h"
#include "compile/native/signature.h"
#include "compile/native/type_probe.h"
#include "compile/native/typedefs.h"

#include <stdlib.h>
#include <string.h>

enum {
    TAG_OBJECT = 1, /* fields: the others */
    TAG_BINARY,
    TAG_REQUEST,
    TAG_INCLUDES /* the digest of what the include scan found */
};

typedef ARRAY(struct type_question) question_list;

/* Whether a type's name can be written in source. Drivers name an unnamed struct, for example, by
 * its position in the file. */
static bool can_be_written(struct bytes name)
{
    for (size_t i = 0; i < name.size; i++)
        if (!lexer_is_word_character(name.data[i]) && name.data[i] != ' ' &&
            (unsigned char)name.data[i] < 0x80)
            return false;
    return name.size > 0;
}

/* Returns false if there is nothing to find out about this parameter. */
static bool make_question(const struct driver *driver, struct bytes parameter,
                          struct type_question *question)
{
    const char *type = signature_text(parameter, CL_KERNEL_ARG_TYPE_NAME);
    struct bytes name = bytes_of(type);
    bool is_value = fields_find_number(parameter, CL_KERNEL_ARG_ADDRESS_QUALIFIER) ==
                    CL_KERNEL_ARG_ADDRESS_PRIVATE;
    bool is_pointer = name.size && type[name.size - 1] == '*';
    name.size -= is_pointer;
    *question =
        (struct type_question){type, name, .wants_size = is_value && driver->ignores_value_sizes};
    bool is_tagged = bytes_start_with_any(name, LIST("struct ", "union ", "enum "));
    return is_value != is_pointer && can_be_written(name) && !type_parse(name) &&
           (question->wants_size || !is_tagged) && !bytes_are(name, "void") &&
           !bytes_are(name, "sampler_t") && !bytes_are(name, "queue_t") &&
           !bytes_start_with(name, "atomic_");
}

/* Appends a struct type_question for each unknown name, once. They point into `kernels`. */
static void list_questions(const struct backend *backend, struct bytes kernels, question_list *list)
{
    for (struct bytes kernel; fields_next_tagged(&kernels, SIGNATURE_KERNEL, &kernel);) {
        for (struct bytes parameter;
             fields_next_tagged(&kernel, SIGNATURE_PARAMETER, &parameter);) {
            struct type_question question;
            bool is_new = make_question(backend_driver(backend), parameter, &question);
            for (size_t i = 0; is_new && i < list->count; i++)
                is_new = strcmp(list->items[i].parameter_type, question.parameter_type) != 0;
            if (is_new)
                ARRAY_PUSH(list, question);
        }
    }
}

static bool answer_from_text(const struct typedefs *typedefs, question_list *list)
{
    struct type_question *questions = list->items;
    for (size_t i = 0; i < list->count; i++)
        if (!typedefs_resolve(typedefs, questions[i].name, &questions[i].type) ||
            (questions[i].wants_size && !questions[i].type))
            return false;
    return true;
}

static void add_answers(const question_list *list, struct buffer *answers)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct type_question *question = &list->items[i];
        const char *name = question->parameter_type;
        size_t begun = fields_begin(answers, SIGNATURE_TYPE);
        fields_add(answers, CL_KERNEL_ARG_TYPE_NAME, (struct bytes){name, strlen(name) + 1});
        fields_add_number(answers, SIGNATURE_SIZE, question->size);
        fields_add_number(answers, SIGNATURE_BASE_TYPE, question->type);
        fields_end(answers, begun);
    }
    answers->failed |= list->failed;
}

/* For `kernels`, which all come from the probe's source. */
static void find_in_source(struct type_probe *probe, struct bytes kernels, struct buffer *answers)
{
    question_list list = {0};
    struct typedefs typedefs = {0};
    list_questions(probe->plan->backend, kernels, &list);
    if (list.count)
        typedefs_read(&typedefs, probe->plan);
    if (!answer_from_text(&typedefs, &list))
        type_probe_ask(probe, list.items, list.count);
    else if (list.count && !plan_still_holds(probe->plan))
        probe->has_seen_a_change = true;
    add_answers(&list, answers);
    typedefs_free(&typedefs);
    ARRAY_FREE(&list);
}

struct linked_object {
    struct bytes binary;
    struct request request;
    struct plan plan;
    bool has_source; /* and its headers are as they were at the compile */
    bool may_have_kernels;
};

struct link_inputs {
    const struct plan *plan;
    struct backend backend; /* its first device alone */
    struct linked_object *objects;
    size_t count;
    bool has_seen_a_change;
};

static void open_object(struct link_inputs *link, struct bytes fields, struct linked_object *object)
{
    struct bytes request = fields_find(fields, TAG_REQUEST);
    *object = (struct linked_object){.binary = fields_find(fields, TAG_BINARY),
                                     .request = request_decode(request),
                                     .may_have_kernels = true};
    if (!request.size)
        return;
    struct error ignored = {0};
    if (!plan_make(&object->plan, &link->backend, &object->request, &ignored)) {
        struct digest includes = digest_of(buffer_bytes(&object->plan.scan.includes));
        object->has_source =
            bytes_equal(digest_bytes(&includes), fields_find(fields, TAG_INCLUDES));
    }
    error_clear(&ignored);
    link->has_seen_a_change |= !object->has_source;
}

/* Most often all the objects agree on their plain typedefs, and then it does not matter which of
 * them has which kernel. */
static bool answer_for_all(struct link_inputs *link, question_list *list)
{
    struct typedefs all = {0};
    for (struct linked_object *object = link->objects; object < link->objects + link->count;
         object++) {
        all.is_unsure |= !object->has_source;
        all.has_kernels = !object->has_source;
        if (object->has_source)
            typedefs_read(&all, &object->plan);
        object->may_have_kernels = all.has_kernels;
    }
    bool is_answered = answer_from_text(&all, list);
    typedefs_free(&all);
    return is_answered;
}

/* Finds which kernels come from one object: links again with that object's kernels omitted, and
 * sees which are missing. */
static void select_own_kernels(struct type_probe *probe, struct bytes kernels, struct buffer *own)
{
    const cl_icd_dispatch *cl = probe->plan->backend->cl;
    cl_program others = type_probe_without_kernels(probe);
    if (!others)
        return;
    for (struct bytes kernel; fields_next_tagged(&kernels, SIGNATURE_KERNEL, &kernel);) {
        cl_kernel found =
            cl->clCreateKernel(others, signature_text(kernel, CL_KERNEL_FUNCTION_NAME), NULL);
        if (found)
            cl->clReleaseKernel(found);
        else
            fields_add(own, SIGNATURE_KERNEL, kernel);
    }
    cl->clReleaseProgram(others);
}

/* One name may be another type in each object, so the answers are filed with its kernels' names. */
static void find_in_object(struct link_inputs *link, const struct linked_object *object,
                           struct bytes kernels, struct buffer *answers)
{
    struct buffer inputs = {0}, own = {0};
    bool has_all_kernels = true;
    for (const struct linked_object *other = link->objects; other < link->objects + link->count;
         other++) {
        if (other == object)
            continue;
        request_add_input(&inputs, &link->backend.targets[0]->identity_digest, other->binary);
        has_all_kernels &= !other->may_have_kernels;
    }
    struct request others = *link->plan->request;
    others.parts = buffer_bytes(&inputs);
    struct type_probe probe = {.plan = &object->plan, .link = &others};
    if (!has_all_kernels) {
        select_own_kernels(&probe, kernels, &own);
        kernels = buffer_bytes(&own);
    }
    size_t begun = fields_begin(answers, SIGNATURE_OBJECT);
    find_in_source(&probe, kernels, answers);
    for (struct bytes kernel; fields_next_tagged(&kernels, SIGNATURE_KERNEL, &kernel);)
        fields_add(answers, CL_KERNEL_FUNCTION_NAME, fields_find(kernel, CL_KERNEL_FUNCTION_NAME));
    fields_end(answers, begun);
    link->has_seen_a_change |= probe.has_seen_a_change;
    answers->failed |= inputs.failed || own.failed;
    buffer_free(&inputs);
    buffer_free(&own);
}

static bool find_in_link(const struct plan *plan, struct bytes objects, struct bytes kernels,
                         struct buffer *answers)
{
    struct link_inputs link = {.plan = plan, .backend = *plan->backend};
    link.backend.target_count = 1;
    question_list list = {0};
    list_questions(plan->backend, kernels, &list);
    struct bytes rest = objects, fields;
    size_t count = 0;
    while (list.count && fields_next_tagged(&rest, TAG_OBJECT, &fields))
        count++;
    /* Allocated at once, since each object's plan points to its request. */
    link.objects = count ? calloc(count, sizeof *link.objects) : NULL;
    link.count = link.objects ? count : 0;
    for (size_t i = 0; i < link.count && fields_next_tagged(&objects, TAG_OBJECT, &fields); i++)
        open_object(&link, fields, &link.objects[i]);

    bool is_answered = link.count && answer_for_all(&link, &list);
    if (is_answered)
        add_answers(&list, answers);
    for (size_t i = 0; i < link.count; i++) {
        if (!is_answered && link.objects[i].has_source && link.objects[i].may_have_kernels)
            find_in_object(&link, &link.objects[i], kernels, answers);
        plan_free(&link.objects[i].plan);
    }
    answers->failed |= list.failed || link.count < count;
    ARRAY_FREE(&list);
    free(link.objects);
    return !link.has_seen_a_change;
}

bool parameter_types_find(const struct plan *plan, struct bytes objects, struct buffer *signatures)
{
    struct buffer answers = {0};
    struct type_probe probe = {.plan = plan};
    if (plan->request->step == STEP_LINK)
        probe.has_seen_a_change = !find_in_link(plan, objects, buffer_bytes(signatures), &answers);
    else if (!plan->request->is_il && !plan->request->is_binary)
        find_in_source(&probe, buffer_bytes(signatures), &answers);
    buffer_add(signatures, buffer_bytes(&answers));
    signatures->failed |= answers.failed;
    buffer_free(&answers);
    return !probe.has_seen_a_change;
}

void parameter_types_write_origin(const struct plan *plan, struct buffer *origin)
{
    size_t begun = fields_begin(origin, TAG_REQUEST);
    request_encode(plan->request, origin);
    fields_end(origin, begun);
    struct digest includes = digest_of(buffer_bytes(&plan->scan.includes));
    fields_add(origin, TAG_INCLUDES, digest_bytes(&includes));
}

void parameter_types_add_input(struct buffer *objects, struct bytes origin, struct bytes binary)
{
    if (fields_find(origin, TAG_OBJECT).size) {
        buffer_add(objects, origin);
        return;
    }
    size_t begun = fields_begin(objects, TAG_OBJECT);
    fields_add(objects, TAG_BINARY, binary);
    buffer_add(objects, origin);
    fields_end(objects, begun);
}
