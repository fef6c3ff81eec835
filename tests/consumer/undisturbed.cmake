# Checks that Kiln leaves a project's variables alone, and keeps to names of its own.

macro(note_settings)
    get_cmake_property(noted_names VARIABLES)
    foreach(noted_name ${noted_names})
        set(noted_${noted_name} "${${noted_name}}")
    endforeach()
endmacro()

function(check_settings)
    # What CMake's own modules leave behind for any package.
    set(modules "pkg_?c|pkg_|fetchcontent|thread|git_|^_|^cmake_have_|^prefix_result$|^find_package")
    get_cmake_property(names VARIABLES)
    foreach(name ${names})
        string(TOLOWER "${name}" lower)
        if(NOT lower MATCHES "kiln|^noted_|^arg[cnv]|^cmake_(current|match)_|^modules$|${modules}"
                AND NOT "${${name}}" STREQUAL "${noted_${name}}")
            message(SEND_ERROR "Kiln set ${name} to '${${name}}'")
        endif()
    endforeach()
endfunction()

function(check_target_names folder)
    get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
    list(FILTER targets EXCLUDE REGEX "kiln")
    if(targets)
        message(SEND_ERROR "Kiln took the target names ${targets}")
    endif()
    get_directory_property(folders DIRECTORY "${folder}" SUBDIRECTORIES)
    foreach(inner ${folders})
        check_target_names("${inner}")
    endforeach()
endfunction()
