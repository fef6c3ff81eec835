# The script that the build runs for kiln_embed().
cmake_policy(VERSION 3.18...3.25)
include("${CMAKE_CURRENT_LIST_DIR}/Literals.cmake")

literal_of_file(literal "${input}")
file(WRITE "${output}" "${preamble}const char ${symbol}[] = ${literal};\n")
