# The environment that ./run creates. pybind11 and the compiler match the ones that built
# GNU Radio 3.10.11; with others, its base types are unknown when our bindings are imported.
name: rfsei
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - gnuradio=3.10.11
  # Build
  - cxx-compiler
  - gxx_linux-64=13
  - cmake
  - ninja
  - pkg-config
  - pybind11=2.13
  - libboost-devel
  - gmp
  # Scanning. MKL would take over FFTW's symbols, and halve the detector's speed on AMD processors.
  - libblas=*=*openblas
  - numpy
  - scipy
  - onnxruntime=*=*cpu*
  - typer
  - rich
  - matplotlib-base
  # Live
  - pyzmq
  # Training
  - pytorch-cpu
  - onnx
  - h5py
  # Reports and studies
  - pandas
  - xarray
  - plotly
  - jinja2
  - distributed
  # Checks
  - pytest
  - pytest-xdist
  - hypothesis
  - ruff
  - mypy
  - clang-format
  - psutil
  - scikit-build-core
  - python-build
  - pip
  - pip:
      - sigmf>=1.14,<2
      - onnxscript
      - py3gpp
      - pyargus
      - playwright
