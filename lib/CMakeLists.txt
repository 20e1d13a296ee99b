find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LCA_DEPENDENCIES REQUIRED IMPORTED_TARGET openblas jansson libutf8proc sleef)
find_path(LCA_LAPACK_HEADERS lapack.h HINTS ${LCA_DEPENDENCIES_INCLUDE_DIRS} REQUIRED)
find_path(LCA_RANDOM123_HEADERS Random123/philox.h REQUIRED)

add_library(lca_internal INTERFACE)
target_include_directories(lca_internal INTERFACE
  ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(lca_internal SYSTEM INTERFACE
  ${LCA_LAPACK_HEADERS} ${LCA_RANDOM123_HEADERS})
target_compile_definitions(lca_internal INTERFACE _GNU_SOURCE)
target_compile_options(lca_internal INTERFACE -fno-math-errno)
target_link_libraries(lca_internal INTERFACE PkgConfig::LCA_DEPENDENCIES Threads::Threads m)

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)

file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_library(lca_objects OBJECT ${sources})
target_link_libraries(lca_objects PRIVATE lca_internal lca_warnings)
set(objects $<TARGET_OBJECTS:lca_objects>)

include(numeric/kernels/kernels.cmake)

# Unit tests reach the internals through this archive.
add_library(lca_archive STATIC ${objects})
target_link_libraries(lca_archive PUBLIC lca_internal)
set_target_properties(lca_archive PROPERTIES LINKER_LANGUAGE C)

set(version_script ${PROJECT_SOURCE_DIR}/cmake/lca.map)
add_library(lca SHARED ${objects})
add_library(lca::lca ALIAS lca)
target_link_libraries(lca PRIVATE lca_internal)
target_link_options(lca PRIVATE LINKER:--version-script=${version_script})
set_target_properties(lca PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS ${version_script})

# The static library is one object whose internal symbols are local, so that names such as
# `multiply` cannot collide with a host's.
add_custom_command(OUTPUT lca.o DEPENDS lca_archive VERBATIM
  COMMAND ${CMAKE_LINKER} -r --whole-archive $<TARGET_FILE:lca_archive> -o lca.o
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=lca_* --localize-hidden lca.o)
add_library(lca_static STATIC ${CMAKE_CURRENT_BINARY_DIR}/lca.o)
add_library(lca::static ALIAS lca_static)
set(LCA_LINK_FLAGS ${LCA_DEPENDENCIES_LDFLAGS} -pthread -lm)
set(LCA_LINK_FLAGS ${LCA_LINK_FLAGS} PARENT_SCOPE)
target_link_libraries(lca_static INTERFACE ${LCA_LINK_FLAGS})
set_target_properties(lca_static PROPERTIES OUTPUT_NAME lca EXPORT_NAME static LINKER_LANGUAGE C)

foreach(library lca lca_static)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endforeach()
