# A library, so that tests run commands without starting a process.
roofwalk_sources(sources .)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(roofwalk_cli STATIC ${sources})
target_link_libraries(roofwalk_cli PUBLIC roofwalk_analysis PRIVATE CLI11::CLI11)

add_executable(roofwalk main.cpp)
target_link_libraries(roofwalk PRIVATE roofwalk_cli)
install(TARGETS roofwalk COMPONENT cli)
