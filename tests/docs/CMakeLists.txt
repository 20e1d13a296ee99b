add_executable(options_page options_page.c)
target_link_libraries(options_page PRIVATE lca::lca lca_warnings)
add_test(NAME docs_options COMMAND bash -o pipefail -c
  "\"$0\" | diff \"$1\" - || { echo 'docs/options.md is stale: run ./dev docs'; false; }"
  $<TARGET_FILE:options_page> ${PROJECT_SOURCE_DIR}/docs/options.md)

find_program(LCA_PYTHON python3 REQUIRED)
set(manual ${LCA_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/manual.py)
add_test(NAME docs_links COMMAND ${manual} links)
add_test(NAME docs_diagnostics COMMAND ${manual} diagnostics)
if(TARGET lca_command)
  list(TRANSFORM LCA_SANITIZE PREPEND -fsanitize= OUTPUT_VARIABLE sanitize)
  add_test(NAME docs_snippets COMMAND ${manual} snippets $<TARGET_FILE_DIR:lca_command>
    ${CMAKE_C_COMPILER} -std=c99 -Wall -Wextra -Werror -I${PROJECT_SOURCE_DIR}/include
    $<TARGET_FILE:lca> -Wl,-rpath,$<TARGET_FILE_DIR:lca>
    ${sanitize})
endif()
