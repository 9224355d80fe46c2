cmake_minimum_required(VERSION 4.4)
project(haul VERSION 0.1.0 LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "haul needs GCC 16. ./dev build installs it.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
add_link_options(LINKER:--as-needed)
add_compile_definitions(HAUL_VERSION="${PROJECT_VERSION}")

include(CTest)
find_package(Arrow REQUIRED)
find_package(Parquet REQUIRED)
find_package(CLI11 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(nlohmann_json REQUIRED)
find_package(simdjson REQUIRED)
find_package(simdutf REQUIRED)
find_package(PkgConfig REQUIRED)
foreach(module libarchive libcrypto libcurl libisal libmariadb libpq libssh2 libssl libxml-2.0 libxxhash libzip
        odbc sqlite3 zlib-ng)
  pkg_check_modules(${module} REQUIRED IMPORTED_TARGET ${module})
endforeach()

# A layer is the folder src/NAME. Its *_test.cc files become the test program NAME_test.
function(haul_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cc)
  set(tests ${sources})
  list(FILTER tests INCLUDE REGEX "_test\\.cc$")
  list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cc$")
  add_library(haul_${name} STATIC ${sources})
  target_include_directories(haul_${name} PUBLIC src)
  target_link_libraries(haul_${name} PUBLIC ${ARGN})
  if(NOT name STREQUAL base)
    target_precompile_headers(haul_${name} REUSE_FROM haul_base)
  endif()
  if(BUILD_TESTING AND tests)
    find_package(GTest REQUIRED)
    add_executable(${name}_test ${tests})
    target_link_libraries(${name}_test PRIVATE haul_${name} GTest::gtest_main)
    target_precompile_headers(${name}_test REUSE_FROM haul_base)
    add_test(NAME ${name} COMMAND ${name}_test)
  endif()
endfunction()

# Each layer may use only those above it.
haul_layer(base fmt::fmt nlohmann_json::nlohmann_json)
# Parsing these is most of the time that a file takes to compile.
target_precompile_headers(haul_base PRIVATE <algorithm> <chrono> <expected> <filesystem> <functional>
                          <ranges> <thread> <fmt/format.h> <nlohmann/json.hpp>)
haul_layer(types haul_base Arrow::arrow_shared FastFloat::fast_float ICU::uc ICU::i18n
           simdutf::simdutf PkgConfig::libxxhash)
haul_layer(expr haul_types PkgConfig::libxml-2.0)
haul_layer(factory haul_expr)
haul_layer(net haul_factory PkgConfig::libcurl PkgConfig::libcrypto PkgConfig::libssl azure-identity azure-core)
haul_layer(store haul_net PkgConfig::libarchive PkgConfig::libisal
           PkgConfig::libssh2 PkgConfig::libzip PkgConfig::zlib-ng
           azure-storage-blobs azure-storage-common aws-cpp-sdk-s3 aws-cpp-sdk-core aws-crt-cpp)
haul_layer(format haul_store Parquet::parquet_shared hwy::hwy simdjson::simdjson orc)
haul_layer(table haul_format)
haul_layer(database haul_table PkgConfig::libpq PkgConfig::libmariadb PkgConfig::odbc
           ${CMAKE_DL_LIBS})
haul_layer(copy haul_database)
haul_layer(infer haul_copy)
haul_layer(spark haul_copy)
haul_layer(flow haul_copy ${CMAKE_DL_LIBS})
haul_layer(pipeline haul_flow)
haul_layer(history haul_pipeline PkgConfig::sqlite3)
haul_layer(logs haul_copy)
haul_layer(server haul_history)
include(cmake/embed_page.cmake)
haul_layer(cli haul_infer haul_logs haul_server haul_spark CLI11::CLI11)

add_executable(haul src/cli/main.cc)
# Arrow brings in over a hundred libraries, and the loader tries them in order for each symbol. With
# those first that define the most, it makes half as many tries, which is most of a short run's time.
target_link_options(haul PRIVATE LINKER:--push-state,--no-as-needed,-lstdc++,-lc)
foreach(name protobuf orc aws-cpp-sdk-core arrow aws-cpp-sdk-s3 google_cloud_cpp_storage parquet crypto
        aws-c-common google_cloud_cpp_common xml2 thrift opentelemetry_proto icuuc aws-crt-cpp
        google_cloud_cpp_rest_internal krb5 aws-c-io azure-storage-blobs opentelemetry_metrics)
  find_library(${name}_library ${name})
  if(${name}_library)
    target_link_options(haul PRIVATE ${${name}_library})
  endif()
endforeach()
target_link_options(haul PRIVATE LINKER:--pop-state)
target_link_libraries(haul PRIVATE haul_cli)

include(packaging/install.cmake)
add_subdirectory(fuzz)

if(BUILD_TESTING)
  # Preloaded by the tests that interrupt a copy at every step.
  add_library(interrupt MODULE tests/faults/interrupt.cc)
  set_target_properties(interrupt PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  target_compile_options(interrupt PRIVATE -fno-sanitize=all)
  target_link_libraries(interrupt PRIVATE ${CMAKE_DL_LIBS})
endif()
