# Bindings from another pybind11 series build cleanly, then do not know GNU Radio's types.
find_program(GR_CONFIG_INFO gnuradio-config-info REQUIRED)
execute_process(COMMAND ${GR_CONFIG_INFO} --pybind
                OUTPUT_VARIABLE gr_pybind OUTPUT_STRIP_TRAILING_WHITESPACE)
if(gr_pybind MATCHES "^([0-9]+)\\.([0-9]+)")
    set(gr_series ${CMAKE_MATCH_1}.${CMAKE_MATCH_2})
    find_package(pybind11 ${gr_series}...${gr_series}.99) # which passes over the newer one that pip brings
    if(NOT pybind11_FOUND)
        message(FATAL_ERROR "GNU Radio was built with pybind11 ${gr_pybind}. Install pybind11 ${gr_series}.")
    endif()
else()
    find_package(pybind11 REQUIRED)
endif()

# Modules share types only under one tag, which names the compiler. Some distributions, such as
# conda-forge, shorten that tag, so take it from GNU Radio's own module.
# That module is found by its place, since a wheel's build cannot import it.
execute_process(COMMAND ${GR_CONFIG_INFO} --prefix
                OUTPUT_VARIABLE gr_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
file(GLOB gr_modules ${gr_prefix}/lib*/python3*/*-packages/pmt/pmt_python*.so)
if(NOT gr_modules)
    message(FATAL_ERROR "The GNU Radio in ${gr_prefix} has no Python modules.")
endif()
list(GET gr_modules 0 gr_module)
file(STRINGS ${gr_module} gr_tag REGEX "^__pybind11_internals_v" LIMIT_COUNT 1)
string(REGEX REPLACE "^__pybind11_internals_v[0-9]+(.*)__$" "\\1" gr_tag "${gr_tag}")
set(GR_PYBIND_TAG PYBIND11_COMPILER_TYPE="${gr_tag}" PYBIND11_STDLIB="" PYBIND11_BUILD_ABI="")
