# What is installed besides the programs, and the packages.
include(CMakePackageConfigHelpers)

set(man_page ${PROJECT_BINARY_DIR}/share/man/man1/warptrace.1)
add_custom_command(
    OUTPUT ${man_page}.gz
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/write-man-page $<TARGET_FILE:warptrace> ${man_page}
    COMMAND gzip -9nf ${man_page}
    DEPENDS warptrace write-man-page help-to-roff.awk man-page-end.roff
    COMMENT "Writing the man page"
)
add_custom_target(wt_man_page ALL DEPENDS ${man_page}.gz)
install(FILES ${man_page}.gz DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME warptrace)

set(version_file ${CMAKE_CURRENT_BINARY_DIR}/warptrace-config-version.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES warptrace-config.cmake ${version_file} DESTINATION lib/cmake/warptrace)

set(manual share/doc/warptrace)
install(FILES ../README.md ../NOTICES.md DESTINATION ${manual})
install(DIRECTORY ../docs ../examples DESTINATION ${manual} PATTERN __pycache__ EXCLUDE)

# The terms of what a static build takes in, as Debian and Ubuntu keep them.
if(WARPTRACE_STATIC)
    install(FILES /usr/share/common-licenses/GPL-3 /usr/share/common-licenses/LGPL-2.1
            DESTINATION ${manual}/licences OPTIONAL)
    foreach(package libbinutils libiberty-dev libjansson4 libtinfo6 libzstd1 zlib1g)
        install(FILES /usr/share/doc/${package}/copyright DESTINATION ${manual}/licences RENAME ${package} OPTIONAL)
    endforeach()
endif()

set(CPACK_GENERATOR TGZ)
find_program(WT_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(WT_DPKG_SHLIBDEPS)
    list(APPEND CPACK_GENERATOR DEB)
endif()
if(NOT WARPTRACE_PACKAGE_NVIDIA)
    set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} warptrace ${CMAKE_INSTALL_DEFAULT_COMPONENT_NAME} /)
endif()
set(CPACK_PACKAGE_FILE_NAME warptrace-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The warptrace project")
set(CPACK_PACKAGE_VENDOR ${CPACK_PACKAGE_CONTACT})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finds the threads of a CUDA program that fail")
set(CPACK_PACKAGE_DESCRIPTION "warptrace records an unmodified program once, on the real GPU. Then, on any
machine, it says which threads failed, on which line, and what they share.")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, cuda-command-line-tools-13-0")
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/debian-depends.cmake)
set(CPACK_WT_BUILD_DIR ${PROJECT_BINARY_DIR})
include(CPack)
