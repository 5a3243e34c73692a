find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(simdjson REQUIRED)
find_package(SQLite3 3.31 REQUIRED)
find_package(Threads REQUIRED)
# The name of its CMake target differs between utfcpp 3 and 4.
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
# ISA-L ships no CMake package.
find_library(ISAL_LIBRARY isal REQUIRED)
find_path(ISAL_INCLUDE_DIR isa-l/igzip_lib.h REQUIRED)
# Nor does Debian 12's RE2.
find_library(RE2_LIBRARY re2 REQUIRED)
find_path(RE2_INCLUDE_DIR re2/re2.h REQUIRED)
# zstd has one only on some systems.
find_library(ZSTD_LIBRARY zstd REQUIRED)
find_path(ZSTD_INCLUDE_DIR zstd.h REQUIRED)

roofwalk_sources(sources .)
add_library(roofwalk_analysis STATIC ${sources})
target_include_directories(roofwalk_analysis PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(roofwalk_analysis SYSTEM PUBLIC ${ISAL_INCLUDE_DIR} ${ZSTD_INCLUDE_DIR})
target_include_directories(roofwalk_analysis SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR} ${RE2_INCLUDE_DIR})
target_compile_definitions(roofwalk_analysis PUBLIC ROOFWALK_VERSION="${PROJECT_VERSION}")
target_link_libraries(roofwalk_analysis
    PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
    PRIVATE roofwalk_resources simdjson::simdjson SQLite::SQLite3
            ${ISAL_LIBRARY} ${RE2_LIBRARY} ${ZSTD_LIBRARY})
target_precompile_headers(roofwalk_analysis PRIVATE
    <algorithm> <chrono> <filesystem> <functional> <map> <memory> <optional> <span> <stop_token>
    <string> <unordered_map> <variant> <vector> <fmt/format.h>)
