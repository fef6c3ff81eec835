# kiln_embed(target file symbol) compiles a text file into a target, as `const char symbol[]` with a
# NUL at its end. The build runs this same file as a script to write the C source.
if(CMAKE_SCRIPT_MODE_FILE)
    file(READ "${input}" digits HEX)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters "${digits}")
    file(WRITE "${output}" "const char ${symbol}[] = {${characters} 0};\n")
    return()
endif()

function(kiln_embed target file symbol)
    get_filename_component(input "${file}" ABSOLUTE)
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
