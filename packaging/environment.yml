# For ./dev package.
name: haul-packaging
channels: [conda-forge, nodefaults]
dependencies:
  - rattler-build
  - micromamba
  - patchelf
