library_sources += files(
  'aarch64.c',
  'arch.c',
  'arm.c',
  'i386.c',
  'instructions.c',
  'ppc64le.c',
  'riscv64.c',
  's390x.c',
  'x86_64.c',
)
