# For the option FW_PEACHPY: PeachPy makes an object of each file in ${assembly}, for ${library}.
set(FW_PEACHPY_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python that can import PeachPy")
execute_process(COMMAND "${FW_PEACHPY_PYTHON}" -c "import peachpy.x86_64"
                WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/src"
                RESULT_VARIABLE no_peachpy OUTPUT_QUIET ERROR_QUIET)
if(no_peachpy)
    message(FATAL_ERROR "FW_PEACHPY needs PeachPy, which ${FW_PEACHPY_PYTHON} cannot import. "
            "Install Debian's python3-peachpy (the package of that name on PyPI is too old), "
            "or set FW_PEACHPY_PYTHON to a Python that has it.")
endif()

set(processors "${CMAKE_SYSTEM_PROCESSOR}")
if(APPLE AND CMAKE_OSX_ARCHITECTURES)
    set(processors "${CMAKE_OSX_ARCHITECTURES}")
endif()
if(NOT processors MATCHES "^(x86_64|amd64|AMD64)?$" OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
    message(FATAL_ERROR "FW_PEACHPY makes x86-64 objects, and this build is not for x86-64 alone. Turn it off.")
endif()

if(APPLE)
    set(object_format macho)
elseif(WIN32 OR CYGWIN)
    set(object_format coff)
else()
    set(object_format elf)
endif()
file(GLOB read_by_peachpy "${CMAKE_CURRENT_LIST_DIR}/*.py" src/*.h src/*.inc)
foreach(source ${assembly})
    get_filename_component(module ${source} NAME_WE)
    set(object "${CMAKE_CURRENT_BINARY_DIR}/${module}_peachpy${CMAKE_C_OUTPUT_EXTENSION}")
    add_custom_command(
        OUTPUT "${object}"
        COMMAND "${FW_PEACHPY_PYTHON}" peachpy/fwrt_assemble.py --format ${object_format} --output "${object}" ${source}
        DEPENDS ${source} ${read_by_peachpy}
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
        VERBATIM)
    target_sources(${library} PRIVATE "${object}")
endforeach()
target_compile_definitions(${library} PRIVATE FW_PEACHPY)
