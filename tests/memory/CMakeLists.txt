add_library(test_memory_support STATIC bytes.c)
target_link_libraries(test_memory_support PUBLIC test_fixture)

foreach(name buffer empty map rectangle scratch staging transfer unusable vector)
    kiln_add_test(memory/${name} test_memory_support)
endforeach()
target_sources(test_memory_rectangle PRIVATE strict_driver.c)
