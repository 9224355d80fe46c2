# Everything that building and testing haul needs. ./dev creates it outside the checkout.
name: haul
channels: [conda-forge, nodefaults]
dependencies:
  # Toolchain
  - gxx_linux-64=16
  - cmake=4.4
  - ninja
  - ccache
  - mold
  - pkg-config
  # Libraries
  - libarrow=25
  - libparquet=25
  - libhwy=1.4
  - fast_float=8
  - fmt=12
  - simdutf=8
  - xxhash=0.8
  - nlohmann_json=3.12
  - icu=78
  - cli11=2
  - libduckdb=1.5
  - libadbc-driver-manager=1
  - libsqlite=3
  - libpq=18
  - mariadb-connector-c=3
  - unixodbc=2
  - freetds=1.5
  - libcurl=8
  - libssh2=1
  - cpp-httplib
  - openssl=3
  - libxml2-devel=2
  - simdjson=4
  - libzip=1
  - libarchive=3
  - isa-l=2
  - zlib=1  # pkg-config asks for it, on behalf of the archive libraries
  - zlib-ng=2
  - orc=2
  - aws-sdk-cpp=1
  - azure-identity-cpp=1
  - azure-storage-blobs-cpp=12
  - azure-storage-files-datalake-cpp=12
  # Tests; DuckDB, PyArrow and the database clients read what haul writes
  - gtest=1.18
  - python=3.13  # The newest that DuckDB and PyArrow are both built for
  - pytest
  - pytest-xdist
  - python-duckdb=1.5
  - pyarrow-core=25
  - openpyxl
  - fastavro
  - pg8000
  - pymysql
  - pyodbc
