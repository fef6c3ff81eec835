# It uses libkiln's public API, as any program would.
add_library(kiln-gl SHARED acquire.c context.c copy.c format.c object.c open.c state.c)
add_library(Kiln::gl ALIAS kiln-gl)
target_link_libraries(kiln-gl PUBLIC kiln PRIVATE kiln_base PkgConfig::kiln_epoxy)
set_target_properties(kiln-gl PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

kiln_add_static(kiln-gl PARTS kiln_base kiln_os USES PkgConfig::kiln_epoxy)
add_library(Kiln::gl_static ALIAS kiln-gl_static)
target_link_libraries(kiln-gl_static PUBLIC kiln_static)
