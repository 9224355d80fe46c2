# A peer that needs an older Python than the rest.
name: haul-bench-connectorx
channels: [conda-forge, nodefaults]
dependencies: [connectorx, pyarrow]
