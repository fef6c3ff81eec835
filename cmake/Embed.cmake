# Compiling kernels and their headers into a program. The build runs the scripts in embed/ to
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
    set(scripts "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed")
    add_custom_command(OUTPUT "${output}"
        COMMAND "${CMAKE_COMMAND}" "-Doutput=${output}" "-Dname=${arg_NAME}"
            "-Dvariable=${variable}" "-Dfiles=${files}" "-Dheaders=${headers}"
            "-Dinclude_dirs=${arg_INCLUDE_DIRS}" "-Dexternal=${arg_EXTERNAL}"
            "-Dcurrent_dir=${CMAKE_CURRENT_SOURCE_DIR}" "-Dproject_dir=${PROJECT_SOURCE_DIR}"
            "-Dbuild_dir=${CMAKE_BINARY_DIR}" -P "${scripts}/WriteProgram.cmake"
        DEPENDS ${files} ${headers} "${scripts}/WriteProgram.cmake" "${scripts}/Includes.cmake"
            "${scripts}/Literals.cmake" "${scripts}/Places.cmake"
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
    set(scripts "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed")
    add_custom_command(OUTPUT "${output}"
        COMMAND "${CMAKE_COMMAND}" "-Dinput=${input}" "-Doutput=${output}" "-Dsymbol=${symbol}"
            -P "${scripts}/WriteText.cmake"
        DEPENDS "${input}" "${scripts}/WriteText.cmake" "${scripts}/Literals.cmake"
        VERBATIM)
    # A library of its own, because only targets of this folder can use the rule above.
    add_library(kiln_embedded_${symbol} OBJECT "${output}")
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:kiln_embedded_${symbol}>)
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
