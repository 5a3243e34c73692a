find_package(Catch2 REQUIRED)
include(Catch)
# CMake splits a test's name at a semicolon, and Catch2 2 passes when a name matches nothing.
if(Catch2_VERSION VERSION_LESS 3)
    set(strict_names EXTRA_ARGS --warn NoTests)
endif()

roofwalk_sources(sources support)
add_library(roofwalk_test_support STATIC ${sources})
target_link_libraries(roofwalk_test_support
    PUBLIC roofwalk_analysis SQLite::SQLite3 PRIVATE ${ISAL_LIBRARY} ${ZSTD_LIBRARY})

# Optimising tests would triple their build time and speed up nothing that they measure.
function(roofwalk_test_program name)
    add_executable(${name} ${ARGN})
    target_compile_options(${name} PRIVATE -O0)
    target_compile_definitions(${name} PRIVATE ROOFWALK_TESTS_DIR="${PROJECT_SOURCE_DIR}/tests")
    target_link_libraries(${name} PRIVATE roofwalk_test_support)
    target_precompile_headers(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests/support/catch.h)
endfunction()

roofwalk_sources(sources analysis app)
roofwalk_test_program(analysis_tests ${sources})
target_link_libraries(analysis_tests PRIVATE roofwalk_cli Catch2::Catch2WithMain)
target_precompile_headers(analysis_tests PRIVATE <nlohmann/json.hpp> <fmt/format.h>)
catch_discover_tests(analysis_tests ${strict_names})

if(ROOFWALK_GUI)
    add_subdirectory(widgets)
endif()
add_subdirectory(bench)
if(ROOFWALK_SANITIZE MATCHES fuzzer)
    add_subdirectory(fuzz)
endif()
