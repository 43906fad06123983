set(RFSEI_PACKAGE_STAGE ${RFSEI_STAGE}/python/gnuradio/rfsei)
set(RFSEI_PACKAGE_INSTALL ${GR_PYTHON_DIR}/gnuradio/rfsei)

file(MAKE_DIRECTORY ${RFSEI_PACKAGE_STAGE})
file(GLOB entries RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM entries CMakeLists.txt bindings __pycache__)
foreach(entry ${entries})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${entry} ${RFSEI_PACKAGE_STAGE}/${entry} SYMBOLIC)
endforeach()

install(DIRECTORY ./ DESTINATION ${RFSEI_PACKAGE_INSTALL}
        PATTERN bindings EXCLUDE PATTERN __pycache__ EXCLUDE PATTERN CMakeLists.txt EXCLUDE)

# Users cannot write to a system's folder, so each run would compile the sources again. pip does this step itself.
if(NOT SKBUILD)
    install(CODE "
        get_filename_component(package \"${RFSEI_PACKAGE_INSTALL}\" ABSOLUTE BASE_DIR \"\${CMAKE_INSTALL_PREFIX}\")
        execute_process(COMMAND \"${RFSEI_PYTHON}\" -m compileall -q -d \"\${package}\" \"\$ENV{DESTDIR}\${package}\")")
endif()

add_subdirectory(bindings)
