# Sourced by the scripts that build for other targets. They set `wanted` to those, and `out` to cargo's target folder.

# Where rustup cannot add the targets, conda-forge has two of them for 1.94, the oldest Rust we support, and the
# sources to build the others from. Once that copy is installed, it is used without asking rustup again.
conda=${XDG_CACHE_HOME:-$HOME/.cache}/maul/cross-rust cross_path=$PATH
if [ -d "$conda/lib/rustlib/src" ]; then
  cross_path=$conda/bin:$PATH
elif ! timeout 300 rustup target add "${wanted[@]}" >/dev/null 2>&1; then
  command -v micromamba >/dev/null || { echo "rustup cannot add ${wanted[*]}, and there is no micromamba to fetch them." >&2 && exit 2; }
  echo "Installing Rust 1.94 with the cross targets in $conda" >&2
  micromamba create -q -y -p "$conda" -c conda-forge {rust,rust-src,rust-std-{aarch64-unknown-linux-gnu,wasm32-unknown-unknown}}=1.94.0 >&2
  cross_path=$conda/bin:$PATH
fi

cross() ( # TARGET COMMAND...
  export PATH=$cross_path CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
    CARGO_TARGET_I686_UNKNOWN_LINUX_GNU_LINKER=i686-linux-gnu-gcc
  flags=(--release --target "$1" --target-dir "$out/cross")
  [ -d "$(rustc --print sysroot)/lib/rustlib/$1" ] || { export RUSTC_BOOTSTRAP=1 && flags+=(-Zbuild-std); }
  "${@:2}" "${flags[@]}"
)
