# Kernels that are embedded in a program.
kiln_add_test(embed/program test_fixture)
kiln_embed_program(test_embed_program kernels/sum.cl INCLUDE_DIRS include)

kiln_add_test(embed/project)
target_compile_definitions(test_embed_project PRIVATE CMAKE_PROGRAM="${CMAKE_COMMAND}")
