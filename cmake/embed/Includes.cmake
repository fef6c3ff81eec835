# Finding the headers that a file includes, as places (Places.cmake).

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
