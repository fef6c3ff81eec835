# Compiling kernels and their headers into a program. The build runs this same file as a script to
# write the C source.
#
#   kiln_embed_program(target file... [NAME name] [INCLUDE_DIRS folder...] [HEADERS file...]
#                      [EXTERNAL include...])
#
# gives the target "NAME.kiln.h", which declares `const kiln_program_options NAME_program`.
# docs/embedding.md has the rest.
cmake_policy(VERSION 3.18...3.25)

function(kiln_embed_program target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" NAME "INCLUDE_DIRS;HEADERS;EXTERNAL")
    if(CMAKE_VERSION VERSION_LESS 3.20)
        message(FATAL_ERROR "kiln_embed_program needs CMake 3.20")
    elseif(NOT TARGET "${target}" OR NOT DEFINED arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "kiln_embed_program takes a target, and then at least one file")
    endif()
    _kiln_absolute(files ${arg_UNPARSED_ARGUMENTS})
    _kiln_absolute(headers ${arg_HEADERS})
    if(NOT DEFINED arg_NAME)
        list(GET files 0 first)
        get_filename_component(arg_NAME "${first}" NAME_WE)
    endif()
    string(MAKE_C_IDENTIFIER "${arg_NAME}_program" variable)
    # The linker would silently take one for the other if two libraries had the same symbol.
    string(MD5 owner "${target}")
    set(symbol "kiln_embedded_${variable}_${owner}")
    if(TARGET ${symbol})
        message(FATAL_ERROR "${target} has a ${variable} already: give this one another NAME")
    endif()

    set(folder "${CMAKE_CURRENT_BINARY_DIR}/kiln-embedded/${target}")
    _kiln_write_header("${folder}/${arg_NAME}.kiln.h" ${variable} ${symbol})
    set(output "${folder}/${arg_NAME}.kiln.c")
    if(NOT CMAKE_C_COMPILER_LOADED)
        string(APPEND output pp)
    endif()
    add_custom_command(OUTPUT "${output}"
        COMMAND "${CMAKE_COMMAND}" "-Doutput=${output}" "-Dname=${arg_NAME}"
            "-Dvariable=${variable}" "-Dfiles=${files}" "-Dheaders=${headers}"
            "-Dinclude_dirs=${arg_INCLUDE_DIRS}" "-Dexternal=${arg_EXTERNAL}"
            "-Dcurrent_dir=${CMAKE_CURRENT_SOURCE_DIR}" "-Dproject_dir=${PROJECT_SOURCE_DIR}"
            "-Dbuild_dir=${CMAKE_BINARY_DIR}" -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        DEPENDS ${files} ${headers} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        DEPFILE "${output}.d"
        COMMENT "Embedding ${variable} in ${target}"
        VERBATIM)
    # Only targets of this folder can use the rule above, and `target` may be another's.
    add_custom_target(${symbol} DEPENDS "${output}")
    add_dependencies(${target} ${symbol})
    set_source_files_properties("${output}" TARGET_DIRECTORY ${target}
        PROPERTIES GENERATED ON SKIP_UNITY_BUILD_INCLUSION ON)
    target_sources(${target} PRIVATE "${output}")
    target_include_directories(${target} PRIVATE "${folder}")
endfunction()

# For Kiln's own use: a text file as `const char symbol[]`, with a NUL at its end.
function(kiln_embed target file symbol)
    _kiln_absolute(input "${file}")
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c")
    add_custom_command(OUTPUT "${output}"
        COMMAND "${CMAKE_COMMAND}" "-Dinput=${input}" "-Doutput=${output}" "-Dsymbol=${symbol}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        DEPENDS "${input}" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        VERBATIM)
    # A library of its own, because only targets of this folder can use the rule above.
    add_library(embedded_${symbol} OBJECT "${output}")
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:embedded_${symbol}>)
endfunction()

function(_kiln_absolute result)
    set(paths "")
    foreach(path IN LISTS ARGN)
        get_filename_component(path "${path}" ABSOLUTE)
        list(APPEND paths "${path}")
    endforeach()
    set(${result} "${paths}" PARENT_SCOPE)
endfunction()

function(_kiln_write_header path variable symbol)
    file(CONFIGURE OUTPUT "${path}" @ONLY CONTENT [[
/* Written by kiln_embed_program(). Pass &@variable@, or a changed copy, to kiln_program_create(). */
#pragma once

#include <kiln/program.h>

#define @variable@ @symbol@
#ifdef __cplusplus
extern "C" {
#endif
extern __attribute__((visibility("hidden"))) const kiln_program_options @variable@;
#ifdef __cplusplus
}
#endif
]])
endfunction()

if(NOT CMAKE_SCRIPT_MODE_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)
    return()
endif()

# Writing bytes as C.

set(preamble [[
#pragma GCC diagnostic ignored "-Woverlength-strings"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
]])

# A pass for each kind of byte, because a match for each byte takes seconds a megabyte.
function(literal_of_text result text)
    foreach(special "\\" "\"" "?")
        string(REPLACE "${special}" "\\${special}" text "${text}")
    endforeach()
    while(text MATCHES "[^\n -~]")
        string(HEX "${CMAKE_MATCH_0}" digits)
        string(REPLACE "${CMAKE_MATCH_0}" "\\x${digits}\"\"" text "${text}")
    endwhile()
    string(REPLACE "\n" "\\n" text "${text}")
    set(${result} "\"${text}\"" PARENT_SCOPE)
endfunction()

# CMake reads CRLF as LF, so what it read is checked against the file.
function(literal_of_file result path)
    file(READ "${path}" read)
    string(REGEX MATCH "^.+" before_nul "-${read}")
    if(NOT before_nul STREQUAL "-${read}")
        message(FATAL_ERROR " ${path} has NUL bytes; if it is UTF-16, save it as UTF-8")
    endif()
    file(MD5 "${path}" wanted)
    foreach(line_end "\n" "\r\n")
        string(REPLACE "\n" "${line_end}" text "${read}")
        string(MD5 got "${text}")
        if(got STREQUAL wanted)
            literal_of_text(literal "${text}")
            set(${result} "${literal}" PARENT_SCOPE)
            return()
        endif()
    endforeach()
    file(READ "${path}" digits HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escapes "${digits}")
    set(${result} "\"${escapes}\"" PARENT_SCOPE)
endfunction()

if(DEFINED input)
    literal_of_file(literal "${input}")
    file(WRITE "${output}" "${preamble}const char ${symbol}[] = ${literal};\n")
    return()
endif()

# Naming files without this machine's paths.
#
# A place is ZONE:PATH, where the zone is an index into `bases` and the path, which may go up, starts
# at that folder. The project is zone 0, the build is zone 1, and any other folder gets its own.

function(place_of result path)
    set(zone -1)
    set(best "")
    foreach(base IN LISTS bases)
        cmake_path(IS_PREFIX base "${path}" is_inside)
        cmake_path(IS_PREFIX base "${best}" is_wider)
        if(is_inside AND NOT is_wider)
            set(best "${base}")
            list(FIND bases "${base}" zone)
        endif()
    endforeach()
    if(zone EQUAL -1)
        set(best "${path}")
        if(NOT IS_DIRECTORY "${path}")
            cmake_path(GET path PARENT_PATH best)
        endif()
        list(LENGTH bases zone)
        set(bases ${bases} "${best}" PARENT_SCOPE)
    endif()
    cmake_path(RELATIVE_PATH path BASE_DIRECTORY "${best}")
    set(${result} "${zone}:${path}" PARENT_SCOPE)
endfunction()

function(place_after result place step)
    string(REGEX MATCH "^([0-9]+):(.*)" ignored "${place}")
    cmake_path(SET path NORMALIZE "${CMAKE_MATCH_2}/${step}")
    set(${result} "${CMAKE_MATCH_1}:${path}" PARENT_SCOPE)
endfunction()

function(path_of result place)
    string(REGEX MATCH "^([0-9]+):(.*)" ignored "${place}")
    list(GET bases ${CMAKE_MATCH_1} base)
    cmake_path(SET path NORMALIZE "${base}/${CMAKE_MATCH_2}")
    set(${result} "${path}" PARENT_SCOPE)
endfunction()

# No name may go up, so a zone lies as many folders deep as its places rise.
function(name_of result place)
    string(REGEX MATCH "^([0-9]+):(.*)" ignored "${place}")
    set(zone ${CMAKE_MATCH_1})
    set(path "${CMAKE_MATCH_2}")
    set(rise "${zone}:[.][.]/")
    while(";${places}" MATCHES ";${rise}")
        string(PREPEND path "_/")
        string(APPEND rise "[.][.]/")
    endwhile()
    if(zone EQUAL 1)
        string(PREPEND path "_build/")
    elseif(zone GREATER 1)
        string(PREPEND path "_outside${zone}/")
    endif()
    cmake_path(SET path NORMALIZE "${path}")
    string(REGEX REPLACE "/$" "" path "${path}")
    set(${result} "${path}" PARENT_SCOPE)
endfunction()

# Finding the headers.

# Lists a file's includes and conditions, outside comments and literals.
function(directives_of result path)
    file(READ "${path}" text)
    string(REPLACE "\r" "\n" text "${text}")
    # Splices, escapes, and what has a meaning in CMake's lists.
    foreach(nuisance "\\\n" "\\\\" "\\\"" "'\"'" "\\" ";" "[" "]")
        string(REPLACE "${nuisance}" "" text "${text}")
    endforeach()
    set(blank "[ \t]*")
    set(word "[A-Za-z0-9_]+")
    set(header "\"[^\"\n]*\"|<[^>\n]*>")
    string(JOIN "|" pattern
        "/\\*[^*]*\\*+([^/*][^*]*\\*+)*/" "//[^\n]*" "\"[^\"\n]*\""
        "#${blank}(include(_next)?${blank}(${header}|${word})|(error|warning)[^\n]*)"
        "#${blank}(ifndef${blank}${word}[ \t\n]*#${blank}define${blank}${word}|if|endif)"
        "__has_include${blank}\\(${blank}(${header})")
    string(REGEX MATCHALL "${pattern}" found "${text}")
    list(FILTER found INCLUDE REGEX "^(__|#${blank}(i|endif))")
    set(${result} "${found}" PARENT_SCOPE)
endfunction()

# Gives the places of the files that a directive at `place` may mean by the name `step`.
function(look_up result place directive step)
    set(candidates "")
    if(directive MATCHES "\"$" AND NOT directive MATCHES "include_next")
        place_after(candidates "${place}" "../${step}")
    endif()
    foreach(folder IN LISTS folders)
        place_after(candidate "${folder}" "${step}")
        list(APPEND candidates "${candidate}")
    endforeach()
    set(found "")
    foreach(candidate IN LISTS candidates)
        path_of(path "${candidate}")
        if(EXISTS "${path}" AND NOT IS_DIRECTORY "${path}" AND NOT IS_ABSOLUTE "${step}")
            list(APPEND found "${candidate}")
            if(NOT directive MATCHES "include_next")
                break()
            endif()
        endif()
    endforeach()
    set(${result} "${found}" PARENT_SCOPE)
endfunction()

# Appends to `places` what a file includes, and to `needed` what it includes under no condition.
# Other includes may well be for the host's compiler, so one that is missing is left to the driver.
function(follow place)
    path_of(path "${place}")
    directives_of(directives "${path}")
    set(depth 0)
    foreach(directive IN LISTS directives)
        if(directive MATCHES "[\"<](.*).")
            set(step "${CMAKE_MATCH_1}")
            if(step IN_LIST external)
                continue()
            endif()
            look_up(found "${place}" "${directive}" "${step}")
            list(APPEND places ${found})
            # Through -I, a name like this could first meet a file near the working folder, so a
            # stand-in beside the includer leads to the header.
            place_after(beside "${place}" "../${step}")
            if(directive MATCHES "include[ \t]*\".*[.]/" AND found AND NOT found STREQUAL beside)
                list(APPEND stand_ins "${beside}")
                list(APPEND stood_for "${found}")
            endif()
            if(depth EQUAL 0 AND place IN_LIST needed AND directive MATCHES "^#")
                list(APPEND needed ${found})
                if(found STREQUAL "")
                    message(FATAL_ERROR " ${path}: cannot find '${step}' to embed it.\n"
                        " Name its folder in INCLUDE_DIRS of kiln_embed_program, or, if it is to be"
                        " found at run time, name it in EXTERNAL.")
                endif()
            endif()
        elseif(directive MATCHES "^#[ \t]*include")
            if(headers STREQUAL "" AND external STREQUAL "")
                message(WARNING " ${path}: cannot tell what '${directive}' names.\n"
                    " List the files that it may mean in HEADERS of kiln_embed_program.")
            endif()
        elseif(directive MATCHES "^#[ \t]*endif")
            if(depth GREATER 0)
                math(EXPR depth "${depth} - 1")
            endif()
        elseif(NOT (depth EQUAL 0 AND directive MATCHES "ifndef[ \t]*([^ \t\n]+).*[ \t]([^ \t]+)$"
                AND CMAKE_MATCH_1 STREQUAL CMAKE_MATCH_2)) # which is an include guard
            math(EXPR depth "${depth} + 1")
        endif()
    endforeach()
    list(REMOVE_DUPLICATES places)
    list(REMOVE_DUPLICATES needed)
    foreach(list places needed stand_ins stood_for)
        set(${list} "${${list}}" PARENT_SCOPE)
    endforeach()
endfunction()

# Writing the program.

# A file that has two names is embedded once, or else #pragma once would not know it.
function(write_headers)
    set(paths "")
    set(names "")
    file(APPEND "${draft}" "static const kiln_header headers[] = {\n")
    foreach(place origin IN ZIP_LISTS places origins)
        path_of(path "${origin}")
        name_of(name "${place}")
        list(FIND paths "${path}" earlier)
        list(APPEND paths "${path}")
        list(APPEND names "${name}")
        if(earlier EQUAL -1)
            literal_of_file(text "${path}")
        else()
            list(GET names ${earlier} first_name)
            cmake_path(GET name PARENT_PATH folder)
            file(RELATIVE_PATH step "/${folder}" "/${first_name}")
            literal_of_text(text "#include \"${step}\"\n")
        endif()
        literal_of_text(name "${name}")
        file(APPEND "${draft}" "    {${name},\n     ${text}},\n")
    endforeach()
    file(APPEND "${draft}" "};\n")
endfunction()

# Writes what the fields point to. They are in the struct's order, as C++ wants them.
function(fields_with_headers result)
    write_headers()
    set(lines "")
    foreach(place IN LISTS roots)
        name_of(name "${place}")
        string(APPEND lines "#include \"${name}\"\n")
    endforeach()
    literal_of_text(source "${lines}")
    set(fields ".source = ${source},\n    .name = \"${variable}\",\n")
    if(NOT folders STREQUAL "")
        file(APPEND "${draft}" "static const char *const folders[] = {\n")
        foreach(place IN LISTS folders)
            name_of(name "${place}")
            literal_of_text(name "${name}")
            file(APPEND "${draft}" "    ${name},\n")
        endforeach()
        file(APPEND "${draft}" "};\n")
        list(LENGTH folders count)
        string(APPEND fields "    .include_dirs = folders,\n    .include_dir_count = ${count},\n")
    endif()
    list(LENGTH places count)
    set(${result} "${fields}    .headers = headers,\n    .header_count = ${count}" PARENT_SCOPE)
endfunction()

function(write_dependencies)
    set(paths "${output}")
    foreach(place IN LISTS origins)
        path_of(path "${place}")
        list(APPEND paths "${path}")
    endforeach()
    list(TRANSFORM paths REPLACE "([ #])" "\\\\\\1")
    list(TRANSFORM paths REPLACE "\\$" "$$")
    list(POP_FRONT paths rule)
    list(JOIN paths " " paths)
    file(WRITE "${output}.d" "${rule}: ${paths}\n")
endfunction()

set(bases "${project_dir}" "${build_dir}")
set(folders "")
foreach(folder IN LISTS include_dirs)
    get_filename_component(folder "${folder}" ABSOLUTE BASE_DIR "${current_dir}")
    place_of(place "${folder}")
    list(APPEND folders "${place}")
endforeach()
set(roots "")
foreach(path IN LISTS files)
    place_of(place "${path}")
    list(APPEND roots "${place}")
endforeach()
set(needed "${roots}")
set(places "${roots}")
foreach(path IN LISTS headers)
    place_of(place "${path}")
    list(APPEND places "${place}")
endforeach()

set(index 0)
list(LENGTH places count)
while(index LESS count)
    list(GET places ${index} place)
    follow("${place}")
    math(EXPR index "${index} + 1")
    list(LENGTH places count)
endwhile()
set(origins ${places} ${stood_for})
list(APPEND places ${stand_ins})

set(draft "${output}.draft")
file(WRITE "${draft}" "/* Written by kiln_embed_program(). */\n#include \"${name}.kiln.h\"\n${preamble}")
if(count EQUAL 1)
    name_of(name "${places}")
    literal_of_text(name "${name}")
    path_of(path "${places}")
    literal_of_file(source "${path}")
    set(fields ".source = ${source},\n    .name = ${name}")
else()
    fields_with_headers(fields)
endif()
file(APPEND "${draft}" "__extension__ const kiln_program_options ${variable} = {\n"
    "    .struct_size = sizeof(kiln_program_options),\n    ${fields}};\n")
write_dependencies()
file(RENAME "${draft}" "${output}")
