find_package(Qt6 REQUIRED COMPONENTS Test)

roofwalk_sources(sources .)
list(FILTER sources EXCLUDE REGEX "/bench/[^/]*$")
roofwalk_test_program(widget_tests ${sources} ${PROJECT_SOURCE_DIR}/app/gui/options.cpp)
target_link_libraries(widget_tests PRIVATE roofwalk_widgets roofwalk_cli Qt6::Charts Qt6::Test Catch2::Catch2WithMain)
target_precompile_headers(widget_tests PRIVATE support/window_driver.h)
catch_discover_tests(widget_tests ${strict_names})

roofwalk_sources(sources bench)
add_executable(bench_window ${sources})
target_link_libraries(bench_window PRIVATE roofwalk_widgets Qt6::Charts)

# The program itself, with a display that nothing serves.
function(roofwalk_gui_exits code name)
    add_test(NAME "roofwalk-gui ${name}"
        COMMAND ${CMAKE_COMMAND} -E env DISPLAY=gone --unset=WAYLAND_DISPLAY --unset=QT_QPA_PLATFORM
                sh -c "\"$@\"; test $? = ${code}" sh $<TARGET_FILE:roofwalk-gui> ${ARGN})
endfunction()
set(sample ${PROJECT_SOURCE_DIR}/resources/sample.json.gz)
roofwalk_gui_exits(0 "saves a screenshot with no display" --sample --view roofline --screenshot roofline.png)
roofwalk_gui_exits(1 "does not abort with no display" --sample)
roofwalk_gui_exits(1 "fails on a baseline that is missing" --sample --compare missing.json --screenshot no.png)
roofwalk_gui_exits(2 "takes a missing rank as wrong usage" ${sample} --rank 3 --screenshot no.png)
add_test(NAME "roofwalk-gui retakes a picture, and replaces nothing else"
    COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/screenshot_test.sh $<TARGET_FILE:roofwalk-gui> ${sample})
