# Read by CPack. The .deb depends on what the command and the preloaded library link. CPack's own search would take in
# the engines, and so the driver, which a machine that only reads traces has no use for.
if(CPACK_GENERATOR STREQUAL DEB)
    set(folder ${CPACK_WT_BUILD_DIR}/packaging)
    file(WRITE ${folder}/debian/control "")
    execute_process(
        COMMAND dpkg-shlibdeps -O ../bin/warptrace ../lib/warptrace/libwarptrace.so
        WORKING_DIRECTORY ${folder} OUTPUT_VARIABLE found ERROR_VARIABLE complaint
    )
    if(NOT found MATCHES "shlibs:Depends=([^\n]+)")
        message(FATAL_ERROR "dpkg-shlibdeps found no dependencies: ${complaint}")
    endif()
    set(CPACK_DEBIAN_PACKAGE_DEPENDS ${CMAKE_MATCH_1})
endif()
