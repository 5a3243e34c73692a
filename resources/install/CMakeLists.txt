# What is installed beside the two programs, and how CPack packs it.
set(ROOFWALK_BUNDLE_FROM "" CACHE PATH "A conda environment whose libraries are installed too")

file(READ ${PROJECT_SOURCE_DIR}/LICENSE licence)
file(READ library-notice.txt libraries)
file(READ gui-notice.txt gui_notice)
set(made ${CMAKE_CURRENT_BINARY_DIR})
file(CONFIGURE OUTPUT ${made}/cli/copyright CONTENT "${licence}${libraries}")
file(CONFIGURE OUTPUT ${made}/gui/copyright CONTENT "${gui_notice}${licence}${libraries}")

set(data ${CMAKE_INSTALL_DATADIR})
install(FILES roofwalk.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT cli)
install(FILES ${made}/cli/copyright ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE
        DESTINATION ${data}/doc/roofwalk COMPONENT cli)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${data}/doc/roofwalk COMPONENT cli)
install(FILES ../sample.json.gz DESTINATION ${data}/doc/roofwalk/resources COMPONENT cli)
install(FILES completions/roofwalk.bash RENAME roofwalk
        DESTINATION ${data}/bash-completion/completions COMPONENT cli)
install(FILES completions/roofwalk.fish DESTINATION ${data}/fish/vendor_completions.d COMPONENT cli)
# Debian's zsh has site-functions only under /usr/local.
install(CODE "set(zsh_folder site-functions)
              if(CMAKE_INSTALL_PREFIX STREQUAL /usr AND EXISTS /etc/debian_version)
                  set(zsh_folder vendor-completions)
              endif()" COMPONENT cli)
install(FILES completions/roofwalk.zsh RENAME _roofwalk DESTINATION "${data}/zsh/\${zsh_folder}" COMPONENT cli)
if(NOT SKBUILD)
    install(DIRECTORY ../python/roofwalk DESTINATION lib/python3/dist-packages COMPONENT cli
            PATTERN __pycache__ EXCLUDE)
endif()
if(ROOFWALK_GUI)
    install(FILES roofwalk.1 RENAME roofwalk-gui.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT gui)
    install(FILES roofwalk.desktop DESTINATION ${data}/applications COMPONENT gui)
    install(FILES roofwalk-mime.xml RENAME roofwalk.xml DESTINATION ${data}/mime/packages COMPONENT gui)
    install(FILES org.roofwalk.roofwalk.metainfo.xml DESTINATION ${data}/metainfo COMPONENT gui)
    install(FILES ../icons/roofwalk.svg DESTINATION ${data}/icons/hicolor/scalable/apps COMPONENT gui)
    install(FILES ${made}/gui/copyright DESTINATION ${data}/doc/roofwalk-gui COMPONENT gui)
    install(FILES /usr/share/common-licenses/GPL-3 OPTIONAL
            DESTINATION ${data}/doc/roofwalk-gui COMPONENT gui)
    # Bash and fish load a script by the name of the program.
    install(FILES completions/roofwalk.bash RENAME roofwalk-gui
            DESTINATION ${data}/bash-completion/completions COMPONENT gui)
    install(FILES completions/roofwalk.fish RENAME roofwalk-gui.fish
            DESTINATION ${data}/fish/vendor_completions.d COMPONENT gui)
endif()

if(ROOFWALK_BUNDLE_FROM)
    include(bundle.cmake)
else()
    foreach(library IN LISTS ROOFWALK_DEBIAN_LIBRARIES)
        install(FILES /usr/share/doc/${library}/copyright RENAME ${library} OPTIONAL
                DESTINATION ${data}/doc/roofwalk/licences COMPONENT cli)
    endforeach()
endif()

set(CPACK_PACKAGE_NAME roofwalk)
set(CPACK_PACKAGE_FILE_NAME roofwalk-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Roofwalk authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_CLI_PACKAGE_NAME roofwalk)
set(CPACK_DEBIAN_CLI_DESCRIPTION "The command line: summaries, findings, reports and replays, with no display.")
set(CPACK_DEBIAN_GUI_PACKAGE_NAME roofwalk-gui)
set(CPACK_DEBIAN_GUI_DESCRIPTION "The window: overview, tree, roofline, timeline, flame graph and findings.")
# Qt draws the icons through a plugin, which the scan of linked libraries cannot see.
set(CPACK_DEBIAN_GUI_PACKAGE_DEPENDS "roofwalk (= ${PROJECT_VERSION}), fonts-dejavu-core, libqt6svg6")
include(CPack)
