cmake_minimum_required(VERSION 3.19)
project(gr-rfsei VERSION 0.3.0 LANGUAGES CXX C)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# Without GNU Radio, everything but the blocks is built.
find_package(Gnuradio 3.10 CONFIG)
find_package(Volk REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3f)
find_library(FFTW_THREADS_LIBRARY fftw3f_threads HINTS ${FFTW_LIBRARY_DIRS} REQUIRED)
if(Gnuradio_FOUND)
    include(GrPython)
    include(cmake/CheckPython.cmake)
    set(RFSEI_PYTHON ${PYTHON_EXECUTABLE})
    include(cmake/MatchPybind.cmake)
else()
    find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
    set(RFSEI_PYTHON ${Python_EXECUTABLE})
    find_package(pybind11 REQUIRED)
    set(GR_PYTHON_DIR ${Python_SITEARCH})
endif()

set(RFSEI_SHARE share/gnuradio)
if(SKBUILD) # a wheel
    set(GR_PYTHON_DIR .)
    set(RFSEI_SHARE ${SKBUILD_DATA_DIR}/${RFSEI_SHARE})
endif()

# An importable copy of the module, made of links, that ./run and the tests use.
set(RFSEI_STAGE ${CMAKE_BINARY_DIR}/stage)

add_subdirectory(lib)
add_subdirectory(python/rfsei)
if(NOT SKBUILD)
    add_subdirectory(apps)
endif()

install(DIRECTORY grc/ DESTINATION ${RFSEI_SHARE}/grc/blocks FILES_MATCHING PATTERN "*.yml")
install(DIRECTORY examples/ studies DESTINATION ${RFSEI_SHARE}/examples/rfsei
        PATTERN __pycache__ EXCLUDE)

add_custom_target(uninstall
    COMMAND ${CMAKE_COMMAND} -DMANIFEST=${CMAKE_BINARY_DIR}/install_manifest.txt
            -P ${CMAKE_SOURCE_DIR}/cmake/Uninstall.cmake)
