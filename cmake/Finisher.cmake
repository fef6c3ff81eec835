# kiln_copy_finisher(target) puts the finisher where a program or shared library that links
# Kiln::kiln_static looks for it. Call it in the folder that makes the target.
function(kiln_copy_finisher target)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "EXECUTABLE")
        set(folder "$<TARGET_FILE_DIR:${target}>")
    elseif(type MATCHES "^(SHARED|MODULE)_LIBRARY$")
        set(folder "$<TARGET_FILE_DIR:${target}>/kiln")
    else()
        message(FATAL_ERROR "kiln_copy_finisher: ${target} is no program or shared library")
    endif()
    add_dependencies(${target} Kiln::finisher)
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "$<TARGET_FILE:Kiln::finisher>")
    # Renamed into place, because it may be running, or another target may be copying it too.
    set(draft "${folder}/kiln-finisher.${target}")
    add_custom_command(TARGET ${target} POST_BUILD
        COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
        COMMAND "${CMAKE_COMMAND}" -E copy "$<TARGET_FILE:Kiln::finisher>" "${draft}"
        COMMAND "${CMAKE_COMMAND}" -E rename "${draft}" "${folder}/kiln-finisher"
        VERBATIM)
endfunction()
