# A peer that needs an older Python than the rest.
name: haul-bench-adbc
channels: [conda-forge, nodefaults]
dependencies: [adbc-driver-postgresql, importlib_resources, pyarrow]
