# GNU Radio's CMake files choose its own Python, whichever one runs the build.
if(PYTHON_VERSION_STRING VERSION_LESS 3.11)
    message(FATAL_ERROR "GNU Radio uses Python ${PYTHON_VERSION_STRING}, but gr-rfsei needs 3.11 or later. "
                        "./run makes an environment that has both.")
endif()
if(SKBUILD AND NOT SKBUILD_SOABI MATCHES "^cpython-${PYTHON_VERSION_MAJOR}${PYTHON_VERSION_MINOR}-")
    message(FATAL_ERROR "GNU Radio uses ${PYTHON_EXECUTABLE}, whose version is not that of ${Python_EXECUTABLE}. "
                        "Install with GNU Radio's Python, or leave out the blocks with "
                        "CMAKE_ARGS=-DCMAKE_DISABLE_FIND_PACKAGE_Gnuradio=ON")
endif()
