foreach(name builtin definitions job work_group)
    kiln_add_test(program/${name} test_fixture)
endforeach()
add_dependencies(test_program_builtin test_faults)

if(NOT KILN_COMMANDS)
    return()
endif()
foreach(name binary link spirv)
    kiln_add_test(program/${name} test_fixture)
endforeach()
add_dependencies(test_program_binary test_faults kiln_cli)
add_dependencies(test_program_link kiln_cli)
add_dependencies(test_program_spirv kiln_cli)

# PoCL 3.1 takes no SPIR-V. scripts/test installs 7.1 where it can, and names its folder here.
set(KILN_SPIRV_VENDORS "" CACHE PATH "OCL_ICD_VENDORS of a driver that takes SPIR-V")
find_program(SPIRV_ASSEMBLER spirv-as)
target_compile_definitions(test_program_spirv PRIVATE SPIRV_VENDORS="${KILN_SPIRV_VENDORS}"
    SPIRV_ASSEMBLER="$<$<BOOL:${SPIRV_ASSEMBLER}>:${SPIRV_ASSEMBLER}>")
