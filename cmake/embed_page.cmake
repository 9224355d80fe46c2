# Builds the files of the monitor page into the server, as the rows of a table of PageFile.
set(type.html "text/html; charset=utf-8")
set(type.css "text/css; charset=utf-8")
set(type.js "text/javascript; charset=utf-8")
set(type.svg "image/svg+xml")

file(GLOB page_files CONFIGURE_DEPENDS src/server/page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})
set(rows "")
foreach(file ${page_files})
  cmake_path(GET file FILENAME name)
  cmake_path(GET file EXTENSION LAST_ONLY extension)
  file(READ ${file} content)
  string(APPEND rows
         "{.path = \"/${name}\", .type = \"${type${extension}}\", .content = R\"page(${content})page\"},\n")
endforeach()
file(CONFIGURE OUTPUT page/page_files.inc CONTENT "@rows@" @ONLY)
target_include_directories(haul_server SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/page)
