# The Debian package. dist.sh sets the variables, and runs nfpm in the tree of files.
name: occubench
arch: ${ARCH}
version: ${VERSION}
version_schema: none
section: devel
priority: optional
maintainer: The occubench project
description: |-
  occupancy, spill and remat regressions of AMDGPU kernels
  The bench command runs kernels through builds of llc or its own scheduler,
  stores each function's figures in PostgreSQL, and says what got worse and
  why. It needs no GPU. Start with "bench demo".
# apt installs these by default. None is a dependency: a worker needs no server, and many people build their own llc.
recommends:
  - postgresql (>= 14)
  - llvm-22 | llvm-19 | llvm-21 | llvm-20 | llvm-18 | llvm-17 | llvm-16 | llvm-15
  - git
  - ca-certificates
contents:
  - src: .
    dst: /usr
    type: tree
