# For systems without apt or root: micromamba create -f environment.yml
name: roofwalk
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake
  - ninja
  - qt6-main
  - qt6-charts
  - libgl-devel
  - nlohmann_json
  - simdjson
  - isa-l
  - zstd
  - libsqlite
  - cli11
  - fmt
  - utfcpp
  - re2
  - catch2
