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
