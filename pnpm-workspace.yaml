packages:
  - packages/*

# Each of these finds its binary in a platform package, so none needs its install script.
ignoredBuiltDependencies:
  - "@bufbuild/buf"
  - deno
  - esbuild
  - koffi
  - webgpu
