# Sourced by tests/targets/run: installs the cross toolchains, and says how to build for them and run them.

need_packages qemu-aarch64:qemu-user aarch64-linux-gnu-gcc:gcc-aarch64-linux-gnu \
  /usr/aarch64-linux-gnu/lib/crt1.o:libc6-dev-arm64-cross node:nodejs
wanted=($arm $wasm)
if [ "$all" ]; then
  need_packages i686-linux-gnu-gcc:gcc-i686-linux-gnu /usr/i686-linux-gnu/lib/crt1.o:libc6-dev-i386-cross \
    x86_64-w64-mingw32-gcc:gcc-mingw-w64-x86-64-win32 wine:wine /usr/lib/wine/wine64:wine64
  wanted+=($i686 $windows)
fi

# Where rustup cannot add the targets, conda-forge has two of them for 1.94, the oldest Rust we support, and the
# sources to build the others from. Once that copy is installed, it is used without asking rustup again.
conda=${XDG_CACHE_HOME:-$HOME/.cache}/maul/cross-rust cross_path=$PATH
if [ -d "$conda/lib/rustlib/src" ]; then
  cross_path=$conda/bin:$PATH
elif ! timeout 300 rustup target add "${wanted[@]}" >/dev/null 2>&1; then
  command -v micromamba >/dev/null || refuse "rustup cannot add ${wanted[*]}, and there is no micromamba to fetch them."
  echo "Installing Rust 1.94 with the cross targets in $conda" >&2
  micromamba create -q -y -p "$conda" -c conda-forge {rust,rust-src,rust-std-$arm,rust-std-$wasm}=1.94.0 >&2
  cross_path=$conda/bin:$PATH
fi

cross() ( # TARGET COMMAND...
  export PATH=$cross_path CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
    CARGO_TARGET_I686_UNKNOWN_LINUX_GNU_LINKER=i686-linux-gnu-gcc
  flags=(--release --target "$1" --target-dir "$out/cross")
  [ -d "$(rustc --print sysroot)/lib/rustlib/$1" ] || { export RUSTC_BOOTSTRAP=1 && flags+=(-Zbuild-std); }
  "${@:2}" "${flags[@]}"
)

on_arm() { qemu-aarch64 -L /usr/aarch64-linux-gnu "$@"; }

# Wine 8 lacks a library that Rust's programs take their random seeds from.
on_wine() {
  [ -e "$scratch/bcryptprimitives.dll" ] || x86_64-w64-mingw32-gcc -shared -o "$scratch/bcryptprimitives.dll" -x c - <<'C'
#include <windows.h>
#include <ntsecapi.h>
BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) { return RtlGenRandom(bytes, count); }
C
  WINEDEBUG=-all WINEPATH=$scratch WINEPREFIX=$out/wine wine "$@"
}
