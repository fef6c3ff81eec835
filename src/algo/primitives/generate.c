/* Writing the source of a call's kernels. */
#include "algo/primitives/generate.h"

#define SUBSCRIPT_ENDING "_elements"
#define DIAGNOSTIC(words) "#pragma clang diagnostic " words "\n"

/* The widest word that a chunk of the buffer can be loaded in, or 0 for the elements themselves. A
 * CPU's compiler does best with those. Only NVIDIA's is known to take anything out of a uint4 well,
 * so elsewhere a word is a vector of the elements, and those must be numbers. */
static size_t word_size(const struct call *call, const struct variable *buffer)
{
    size_t size = 16, chunk_size = call->shape.chunk * buffer->element.size;
    while ((chunk_size | buffer->placement.start) % size)
        size /= 2;
    bool gains = call->family != KILN_KERNELS_CPU &&
                 (call->device->takes_ptx || element_is_number(buffer->element));
    return gains && size >= 4 && size != buffer->element.size ? size : 0;
}

static void add_sized(struct buffer *key, struct bytes text)
{
    buffer_append(key, &text.size, sizeof text.size);
    buffer_add(key, text);
}

void generate_key(const struct call *call, struct buffer *key)
{
    const struct launch_shape *shape = &call->shape;
    const uintptr_t head[] = {(uintptr_t)call->device->id,
                              call->family,
                              shape->group,
                              shape->rows,
                              shape->chunk,
                              shape->most_registers,
                              call->text_count,
                              call->variable_count,
                              call->function_count};
    buffer_append(key, head, sizeof head);
    buffer_append(key, call->texts, call->text_count * sizeof *call->texts);
    add_sized(key, bytes_of(call->source));
    for (size_t i = 0; i < call->variable_count; i++) {
        const struct variable *variable = &call->variables[i];
        const size_t facts[] = {(unsigned)variable->is_users |
                                    (unsigned)variable->is_visible << 1U |
                                    (unsigned)variable->is_buffer << 2U | variable->access << 3U,
                                variable->element.size, word_size(call, variable)};
        buffer_append(key, facts, sizeof facts);
        add_sized(key, bytes_of(variable->name));
        add_sized(key, variable->element.name);
    }
    for (size_t i = 0; i < call->function_count; i++) {
        const struct user_function *function = &call->functions[i];
        buffer_append(key, &function->name, sizeof function->name);
        add_sized(key, bytes_of(function->text));
        add_sized(key, function->result);
        add_sized(key, function->operand);
    }
    for (size_t i = 0; i < call->setting_count; i++) {
        const struct setting *setting = &call->settings[i];
        buffer_append(key, &setting->name, sizeof setting->name);
        buffer_append(key, &setting->number, sizeof setting->number);
        add_sized(key, setting->type);
    }
}

/* For a format with "%s%s". */
#define FIELD(variable) (variable)->is_users ? "user_" : "", (variable)->name

static const char *unsigned_word(size_t size)
{
    return size == 16  ? "uint4"
           : size == 8 ? "uint2"
           : size == 4 ? "uint"
           : size == 2 ? "ushort"
                       : "uchar";
}

/* A struct that is only moved is an array of the widest words that it is sure to be aligned to. */
static void add_types(const struct call *call, const struct variable *variable, struct buffer *text)
{
    struct element element = variable->element;
    size_t unit = 4;
    while (element.size % unit)
        unit /= 2;
    if (element.name.size)
        buffer_format(text, PART_MARK TYPE_LABEL "%s\ntypedef %.*s kiln_%s%s_type;\n",
                      variable->name, BYTES_FORMAT(element.name), FIELD(variable));
    else if (element.size == unit)
        buffer_format(text, "typedef %s kiln_%s%s_type;\n", unsigned_word(unit), FIELD(variable));
    else
        buffer_format(text, "typedef struct { %s words[%zu]; } kiln_%s%s_type;\n",
                      unsigned_word(unit), element.size / unit, FIELD(variable));
    if (element.name.size && !element.type && !variable->is_scratch)
        buffer_format(text,
                      PART_MARK SIZE_LABEL
                      "%s\n"
                      "typedef char kiln_%s%s_check[sizeof(kiln_%s%s_type) == %zu ? 1 : -1];\n",
                      variable->name, FIELD(variable), FIELD(variable), element.size);
    size_t word = word_size(call, variable);
    if (variable->is_buffer && word && !call->device->takes_ptx)
        buffer_format(text, "typedef %s%zu kiln_%s%s_word;\n", kiln_type_name(element.type),
                      word / element.size, FIELD(variable));
    else if (variable->is_buffer && word)
        buffer_format(text, "typedef %s kiln_%s%s_word;\n", unsigned_word(word), FIELD(variable));
    else if (variable->is_buffer)
        buffer_format(text, "typedef kiln_%s%s_type kiln_%s%s_word;\n", FIELD(variable),
                      FIELD(variable));
}

static const char *qualifiers(const struct variable *buffer)
{
    return buffer->access & ACCESS_WRITES ? "global" : "global const";
}

static bool has_element(const struct variable *variable)
{
    return variable->is_buffer && variable->access & ACCESS_ELEMENT;
}

static void add_structs(const struct call *call, struct buffer *text)
{
    const struct variable *end = call->variables + call->variable_count;
    buffer_add_text(text, PART_MARK "\ntypedef struct {\n");
    for (const struct variable *variable = call->variables; variable < end; variable++)
        buffer_format(text, "    %s kiln_%s%s_type %s%s%s;\n",
                      variable->is_buffer ? qualifiers(variable) : "", FIELD(variable),
                      variable->is_buffer ? "*" : "", FIELD(variable));
    buffer_add_text(text, "} kiln_scope;\ntypedef struct {\n");
    for (const struct variable *variable = call->variables; variable < end; variable++)
        if (has_element(variable))
            buffer_format(text, "    kiln_%s%s_type %s%s;\n", FIELD(variable), FIELD(variable));
    buffer_add_text(text, "    char kiln_unused;\n} kiln_elements;\n");
}

static const struct variable *find_visible(const struct call *call, struct bytes name)
{
    for (size_t i = 0; i < call->variable_count; i++)
        if (call->variables[i].is_visible && bytes_are(name, call->variables[i].name))
            return &call->variables[i];
    return NULL;
}

static bool is_visible_buffer(struct bytes name, const void *call)
{
    const struct variable *variable = find_visible(call, name);
    return variable && variable->is_buffer;
}

static void declare_variable(const struct user_function *function, const struct variable *variable,
                             struct buffer *text)
{
    const char *name = variable->name;
    unsigned access = expression_access(function->text, bytes_of(name));
    bool may_write = function->kind == FUNCTION_STATEMENTS;
    bool has_elements = may_write || function->kind == FUNCTION_OF_ELEMENTS;
    bool is_hidden =
        function->kind == FUNCTION_OF_PAIR && (name[0] == 'a' || name[0] == 'b') && !name[1];
    if (access)
        buffer_format(text, PART_MARK NAME_LABEL "%s\n", name);
    if (access && !variable->is_buffer && !is_hidden)
        buffer_format(text, "const kiln_%s%s_type %s = kiln_s->%s%s;\n", FIELD(variable), name,
                      FIELD(variable));
    if (access & ACCESS_ELEMENT && variable->is_buffer && has_elements)
        buffer_format(text, "%s kiln_%s%s_type %s = kiln_e->%s%s;\n",
                      may_write && access & WRITES_ELEMENT ? "" : "const", FIELD(variable), name,
                      FIELD(variable));
    if (access & ACCESS_SUBSCRIPT && variable->is_buffer)
        buffer_format(text, "%s kiln_%s%s_type *const %s" SUBSCRIPT_ENDING " = kiln_s->%s%s;\n",
                      qualifiers(variable), FIELD(variable), name, FIELD(variable));
}

static void add_function(const struct call *call, const struct user_function *function,
                         struct buffer *text)
{
    const struct variable *end = call->variables + call->variable_count;
    bool is_statements = function->kind == FUNCTION_STATEMENTS;
    /* An error in what leads up to the user's text, such as a result of the wrong type, is said to
     * be in its first line. */
    buffer_format(
        text,
        PART_MARK
        "%s\nstatic inline __attribute__((always_inline)) %.*s %s(const kiln_scope *kiln_s",
        function->label, BYTES_FORMAT(function->result), function->name);
    if (function->kind == FUNCTION_OF_PAIR)
        buffer_format(text, ", const %.*s a, const %.*s b", BYTES_FORMAT(function->operand),
                      BYTES_FORMAT(function->operand));
    else if (function->kind != FUNCTION_CONSTANT)
        buffer_format(text, ", const long i, %s kiln_elements *kiln_e",
                      is_statements ? "" : "const");
    /* The inner block lets the user's variables hide these names. */
    buffer_add_text(text, ") { const long n = kiln_s->n; {\n");
    for (const struct variable *variable = call->variables; variable < end; variable++)
        if (variable->is_visible)
            declare_variable(function, variable, text);
    /* Elements are stored after the statements, so a return must not leave the function. */
    buffer_format(text, PART_MARK "%s\n%s\n" PART_MARK "%s\n", function->label,
                  is_statements ? "#define return goto kiln_end\ndo {" : "return (",
                  function->label);
    expression_rename(function->text, SUBSCRIPT_ENDING, is_visible_buffer, call, text);
    buffer_add_text(text,
                    is_statements ? "\n; } while (0);\n#undef return\nkiln_end:;\n" : "\n);\n");
    for (const struct variable *variable = call->variables; variable < end; variable++)
        if (is_statements && variable->is_buffer && variable->access & WRITES_ELEMENT)
            buffer_format(text, "kiln_e->%s%s = %s;\n", FIELD(variable), variable->name);
    buffer_add_text(text, "}\n}\n" PART_MARK "\n");
}

static void add_list(const struct call *call, const char *name, unsigned access,
                     struct buffer *text)
{
    buffer_format(text, "\n#define %s(X)", name);
    for (size_t i = 0; i < call->variable_count; i++)
        if (call->variables[i].is_buffer && call->variables[i].access & access)
            buffer_format(text, " X(%s%s)", FIELD(&call->variables[i]));
}

static void add_macros(const struct call *call, struct buffer *text)
{
    const struct launch_shape *shape = &call->shape;
    buffer_format(text, "#define GROUP %zu\n#define ROWS %zu\n#define CHUNK %zu\n", shape->group,
                  shape->rows, shape->chunk);
    buffer_format(text, "#define SINGLE_PASS %d\n#define LIMITS_REGISTERS %d\n",
                  call->family == KILN_KERNELS_SINGLE_PASS, shape->most_registers > 0);
    for (size_t i = 0; i < call->setting_count; i++)
        if (!call->settings[i].type.size)
            buffer_format(text, "#define %s %llu\n", call->settings[i].name,
                          (unsigned long long)call->settings[i].number);
    buffer_add_text(text, "#define PARAMETERS");
    for (size_t i = 0; i < call->variable_count; i++) {
        const struct variable *variable = &call->variables[i];
        buffer_add_text(text, i ? ", " : " ");
        if (variable->is_buffer)
            buffer_format(text, "%s void *%s%s_", qualifiers(variable), FIELD(variable));
        else if (variable->element.type)
            buffer_format(text, "%s %s%s_", kiln_type_name(variable->element.type),
                          FIELD(variable));
        else
            buffer_format(text, "kiln_%s%s_type %s%s_", FIELD(variable), FIELD(variable));
    }
    buffer_add_text(text, "\n#define ARGUMENTS");
    for (size_t i = 0; i < call->variable_count; i++)
        buffer_format(text, " %s%s_,", FIELD(&call->variables[i]));
    /* An element that is written may be read first, or be written only in part. */
    add_list(call, "EACH_LOADED", ACCESS_ELEMENT, text);
    add_list(call, "EACH_STORED", WRITES_ELEMENT, text);
    buffer_add_text(text, "\n");
}

/* Appends a directive, between `start` and `end`, for each macro that the user's source defines. */
static void add_for_macros(const char *rest, const char *start, const char *end,
                           struct buffer *text)
{
    for (struct bytes token; (token = expression_next_token(&rest)).size;)
        if (bytes_are(token, "#") && bytes_are(expression_next_token(&rest), "define") &&
            expression_is_name(token = expression_next_token(&rest)))
            buffer_format(text, "%s%.*s%s\n", start, BYTES_FORMAT(token), end);
}

void generate_source(const struct call *call, struct buffer *source)
{
    /* Other functions are compiled in several places, which must all round alike. */
    bool may_contract = call->function_count && call->functions[0].kind == FUNCTION_STATEMENTS;
    if (call->device->has_double)
        buffer_add_text(source, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
    buffer_add_text(source,
                    DIAGNOSTIC("ignored \"-Weverything\"")
                        DIAGNOSTIC("error \"-Wincompatible-pointer-types-discards-qualifiers\"")
                            DIAGNOSTIC("push"));
    if (call->device->miscompiles_padding)
        buffer_add_text(source, DIAGNOSTIC("error \"-Wpadded\""));
    if (!may_contract)
        buffer_add_text(source, "#pragma OPENCL FP_CONTRACT OFF\n");
    buffer_format(source, PART_MARK SOURCE_LABEL "\n%s\n\n" DIAGNOSTIC("pop"), call->source);
    /* If the source leaves a brace open, this fails while still in its part. */
    buffer_add_text(source, "static inline void kiln_end_of_source(void) {}\n");
    for (size_t i = 0; i < call->variable_count; i++)
        add_types(call, &call->variables[i], source);
    for (size_t i = 0; i < call->setting_count; i++)
        if (call->settings[i].type.size)
            buffer_format(source, "typedef %.*s %s;\n", BYTES_FORMAT(call->settings[i].type),
                          call->settings[i].name);
    add_for_macros(call->source, "#pragma push_macro(\"", "\")", source);
    add_for_macros(call->source, "#undef ", "", source);
    add_structs(call, source);
    add_for_macros(call->source, "#pragma pop_macro(\"", "\")", source);
    for (size_t i = 0; i < call->function_count; i++)
        add_function(call, &call->functions[i], source);
    add_for_macros(call->source, "#undef ", "", source);
    add_macros(call, source);
    for (size_t i = 0; i < call->text_count; i++)
        buffer_add_text(source, call->texts[i]);
}
