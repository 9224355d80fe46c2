# Apart from environment.yml because, beside Arrow, clang-tools solves to version 10.
name: haul-lint
channels: [conda-forge, nodefaults]
dependencies:
  - clang-tools=22
  - clang=22
  - ruff
  - mypy
  - shellcheck
