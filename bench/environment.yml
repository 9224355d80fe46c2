# The peers that haul is timed beside.
name: haul-bench
channels: [conda-forge, nodefaults]
dependencies:
  - python>=3.11
  - polars
  - pyarrow
  - python-duckdb
  - fastexcel
  - xlsxwriter
  - rclone
  - time
  - postgresql  # For psql.
  - mysql-client
