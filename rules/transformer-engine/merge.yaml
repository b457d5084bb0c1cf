# As in upstream's .pre-commit-config.yaml: pip install black==24.4.2 clang-format==18.1.6
formatters:
  - paths: "*.py"
    run: black --quiet --line-length=100 --preview --enable-unstable-feature=string_processing
  - paths:
      - "/transformer_engine/**/*.c"
      - "/transformer_engine/**/*.cc"
      - "/transformer_engine/**/*.cpp"
      - "/transformer_engine/**/*.cu"
      - "/transformer_engine/**/*.cuh"
      - "/transformer_engine/**/*.h"
      - "/transformer_engine/**/*.hpp"
    run: clang-format -i -style=file
    style_files: .clang-format
