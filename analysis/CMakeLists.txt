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
