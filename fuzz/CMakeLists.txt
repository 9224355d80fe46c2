# Each NAME_fuzzer.cc is a libFuzzer program. Other presets only describe the files, for clang-tidy.

file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cc)
if(NOT HAUL_FUZZ)
  add_library(fuzzers OBJECT EXCLUDE_FROM_ALL harness.cc ${fuzzers})
  target_link_libraries(fuzzers PRIVATE haul_format)
  return()
endif()

# The parsers and what they need: far less to compile than their whole layers.
set(src ${PROJECT_SOURCE_DIR}/src)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${src}/base/*.cc ${src}/types/*.cc ${src}/expr/*.cc
     ${src}/format/avro/*.cc ${src}/format/delimited/*.cc ${src}/format/excel/*.cc
     ${src}/format/json/*.cc ${src}/database/tsql/*.cc ${src}/flow/script/*.cc)
list(FILTER sources EXCLUDE REGEX "(_test|_writer|_encoder|/shaping|/connector)\\.cc$")
foreach(name database/connection database/dialect database/query database/table
        factory/node format/reader format/value_builder store/compress store/content
        store/decoded_content store/decompress store/descriptor store/encoding store/path store/tar
        store/temporary_file store/zip_reader store/zip_writer)
  list(APPEND sources ${src}/${name}.cc)
endforeach()

add_library(parsers STATIC harness.cc ${sources})
target_include_directories(parsers PUBLIC ${src})
foreach(layer base types expr store format)
  get_target_property(libraries haul_${layer} LINK_LIBRARIES)
  list(FILTER libraries EXCLUDE REGEX "^haul_|^orc$|^aws-|^azure-")
  target_link_libraries(parsers PUBLIC ${libraries})
endforeach()
get_target_property(headers haul_base PRECOMPILE_HEADERS)
target_precompile_headers(parsers PRIVATE ${headers})

foreach(source ${fuzzers})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE parsers)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  target_precompile_headers(${name} REUSE_FROM parsers)
endforeach()
