# The programs that bench/run starts, one process a sample.
enable_language(CXX)
set(Boost_USE_STATIC_LIBS ON) # so that the programs can be copied to a machine without Boost
find_package(Boost REQUIRED COMPONENTS filesystem)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench")

add_library(bench_support STATIC programs/support.c programs/plain.c programs/workload.c)
target_link_libraries(bench_support PUBLIC PkgConfig::opencl m)

add_library(bench_fingerprint STATIC programs/fingerprint.c programs/inputs.c)
target_link_libraries(bench_fingerprint PUBLIC bench_support PkgConfig::sodium)

# A program from the source file of its name, and the libraries that follow.
function(kiln_add_benchmark source)
    get_filename_component(stem ${source} NAME_WE)
    string(REPLACE "_" "-" name ${stem})
    add_executable(bench_${stem} programs/${source})
    set_target_properties(bench_${stem} PROPERTIES OUTPUT_NAME ${name})
    target_link_libraries(bench_${stem} PRIVATE bench_support ${ARGN})
endfunction()

kiln_add_benchmark(describe_device.c kiln)
kiln_add_benchmark(wait_for_finisher.c kiln)

kiln_add_benchmark(start_plain.c)
kiln_add_benchmark(start_kiln.c kiln)
kiln_add_benchmark(start_linked.c kiln)
kiln_add_benchmark(start_boost.cpp Boost::filesystem)
target_compile_definitions(bench_start_boost PRIVATE BOOST_COMPUTE_USE_OFFLINE_CACHE)
kiln_add_benchmark(make_cubin.c ${CMAKE_DL_LIBS})

kiln_add_benchmark(time_lookup.c kiln)
target_sources(bench_time_lookup PRIVATE programs/allocations.c)
kiln_add_benchmark(time_launch.c kiln)
kiln_add_benchmark(time_transfers.c kiln)
kiln_add_benchmark(growth.c kiln)
kiln_add_benchmark(time_hit.c kiln)
kiln_add_benchmark(time_scan.c kiln_cache)
if(KILN_REDIS)
    kiln_add_benchmark(time_team.c kiln_remote)
endif()
kiln_add_benchmark(time_market.c kiln_market)

kiln_add_benchmark(fingerprint_plain.c bench_fingerprint)
kiln_add_benchmark(fingerprint_kiln.c bench_fingerprint kiln)

kiln_add_benchmark(container_init.c)
kiln_add_benchmark(launch_plain.c)
pkg_check_modules(clblast IMPORTED_TARGET clblast)
if(clblast_FOUND)
    kiln_add_benchmark(sgemm.c PkgConfig::clblast ${CMAKE_DL_LIBS})
    target_sources(bench_sgemm PRIVATE programs/build_clock.c)
endif()

if(KILN_GL)
    pkg_check_modules(epoxy REQUIRED IMPORTED_TARGET epoxy)
    kiln_add_benchmark(time_gl.c kiln-gl PkgConfig::epoxy)
    target_sources(bench_time_gl PRIVATE ../examples/particles/headless.c)
    target_include_directories(bench_time_gl PRIVATE ../examples/particles)
endif()

add_library(bench_systems STATIC programs/linear_system.c programs/assembly.c programs/parallel.c)
target_link_libraries(bench_systems PUBLIC bench_support Threads::Threads)

kiln_add_benchmark(time_matrices.c bench_systems kiln ${CMAKE_DL_LIBS})
target_sources(bench_time_matrices PRIVATE programs/matrix_kinds.c programs/product_check.c)
kiln_add_benchmark(time_bandwidth.c kiln)
kiln_add_benchmark(time_solve.c bench_systems kiln ${CMAKE_DL_LIBS})
kiln_add_benchmark(time_answers.c bench_systems kiln ${CMAKE_DL_LIBS})
target_sources(bench_time_answers PRIVATE programs/problems.c programs/device_memory.c)
kiln_add_benchmark(time_filter.c kiln ${CMAKE_DL_LIBS})
kiln_add_benchmark(time_primitives.c kiln ${CMAKE_DL_LIBS})
target_sources(bench_time_primitives PRIVATE programs/primitive_data.c)
add_subdirectory(peers)
