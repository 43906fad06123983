file(MAKE_DIRECTORY ${RFSEI_STAGE}/bin)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/rfsei ${RFSEI_STAGE}/bin/rfsei SYMBOLIC)

# The installed command names the Python that the module was built for, since another may come first on the PATH.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS rfsei)
file(READ rfsei script)
string(REPLACE "/usr/bin/env python3" "${RFSEI_PYTHON}" script "${script}")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/rfsei "${script}")
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/rfsei DESTINATION bin)
