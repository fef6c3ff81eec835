# kiln_add_static(shared PARTS parts... USES libraries...) makes the target SHARED_static from the
# objects of a shared library and of its parts, each part before those that it uses.
#
# An archive of those objects would give a program every internal name, such as error_set. So they
# are linked into one object, in which all that the shared library hides is made local.
function(kiln_add_static shared)
    cmake_parse_arguments(PARSE_ARGV 1 static "" "" "PARTS;USES")
    set(sources "$<TARGET_GENEX_EVAL:${shared},$<TARGET_PROPERTY:${shared},SOURCES>>")
    set(inputs "$<TARGET_OBJECTS:${shared}>" "$<FILTER:${sources},INCLUDE,\\.o$>")
    foreach(part ${static_PARTS})
        list(APPEND inputs "$<TARGET_FILE:${part}>")
    endforeach()
    set(whole "${CMAKE_CURRENT_BINARY_DIR}/${shared}.o")
    # A final link would drop a group that the program has too, and the local names with it.
    add_custom_command(OUTPUT "${whole}"
        COMMAND "${CMAKE_LINKER}" -r -o "${whole}.open" "${inputs}"
        COMMAND "${CMAKE_OBJCOPY}" --localize-hidden --remove-section=.group
            "${whole}.open" "${whole}"
        DEPENDS ${shared}
        COMMAND_EXPAND_LISTS VERBATIM)

    add_library(${shared}_static STATIC "${whole}")
    set_target_properties(${shared}_static PROPERTIES OUTPUT_NAME ${shared} LINKER_LANGUAGE C
        ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
    target_link_libraries(${shared}_static PRIVATE ${static_USES})
endfunction()
