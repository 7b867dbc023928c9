# Sourced by tests/targets/run: installs the cross toolchains, and says how to build for them and run them.

need_packages qemu-aarch64:qemu-user aarch64-linux-gnu-gcc:gcc-aarch64-linux-gnu \
  /usr/aarch64-linux-gnu/lib/crt1.o:libc6-dev-arm64-cross node:nodejs
wanted=($arm $wasm)
if [ "$all" ]; then
  need_packages i686-linux-gnu-gcc:gcc-i686-linux-gnu /usr/i686-linux-gnu/lib/crt1.o:libc6-dev-i386-cross \
    x86_64-w64-mingw32-gcc:gcc-mingw-w64-x86-64-win32 wine:wine /usr/lib/wine/wine64:wine64
  wanted+=($i686 $windows)
fi

. .ci/cross.sh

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
