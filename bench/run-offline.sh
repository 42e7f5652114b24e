#!/bin/sh
# Runs the offline bundle with its own Node, Dawn and Vulkan loader. `./run --help` lists the parts.
here=$(cd "$(dirname "$0")" && pwd)
export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$here/lib"
export XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}"
# Dawn hides f16 on NVIDIA without the first toggle, and rounds timestamps without the second.
export BENCH_DAWN_OPTIONS="${BENCH_DAWN_OPTIONS:-enable-dawn-features=allow_unsafe_apis,vulkan_enable_f16_on_nvidia disable-dawn-features=timestamp_quantization}"

# Containers get NVIDIA's driver in a folder that the loaders do not search.
nvidia=/usr/local/nvidia/share
if [ -z "$VK_ICD_FILENAMES$VK_DRIVER_FILES" ] && [ -e $nvidia/vulkan/icd.d/nvidia_icd.json ]; then
  export VK_ICD_FILENAMES=$nvidia/vulkan/icd.d/nvidia_icd.json
  export __EGL_VENDOR_LIBRARY_FILENAMES=$nvidia/glvnd/egl_vendor.d/10_nvidia.json
fi
exec "$here/bin/node" "$here/bench/dist/offline.js" "$@"
