file(STRINGS ${MANIFEST} installed)
file(REMOVE ${installed})

# The package's folder also holds compiled Python, and would still be imported if it were empty.
foreach(path ${installed})
    if(path MATCHES "^(.*/gnuradio/rfsei)/__init__\\.py$")
        file(REMOVE_RECURSE ${CMAKE_MATCH_1})
    endif()
endforeach()
