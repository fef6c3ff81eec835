add_library(test_systems STATIC systems.c layouts.c)
target_link_libraries(test_systems PUBLIC test_matrices)

foreach(name properties outcomes units use)
    kiln_add_test(solve/${name} test_systems)
endforeach()
if(NOT KILN_SANITIZE)
    kiln_add_test(solve/oclgrind test_systems)
endif()
