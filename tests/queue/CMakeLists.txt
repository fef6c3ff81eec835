add_library(test_digits STATIC digits.c)
target_link_libraries(test_digits PUBLIC test_fixture)

foreach(name event failure profile queue trace)
    kiln_add_test(queue/${name} test_digits PkgConfig::jansson)
endforeach()
