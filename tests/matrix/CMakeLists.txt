add_library(test_matrices STATIC algebra.c samples.c)
target_link_libraries(test_matrices PUBLIC test_group)

foreach(name derive multiply product)
    kiln_add_test(matrix/${name} test_matrices)
endforeach()
if(NOT KILN_SANITIZE)
    kiln_add_test(matrix/oclgrind test_matrices)
endif()
