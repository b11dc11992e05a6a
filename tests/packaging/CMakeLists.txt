foreach(name completion install manual)
    add_test(NAME packaging.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name})
    set_tests_properties(packaging.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "WARPTRACE_BUILD_DIR=${PROJECT_BINARY_DIR}")
endforeach()
