# shellcheck shell=bash
# Puts a Rust on PATH that can build for Windows and type-check for macOS.

windows=x86_64-pc-windows-gnu
macos=aarch64-apple-darwin
export CARGO_TARGET_DIR=$PWD/target/other-systems
# Without debug information, the programs are quicker to link and to start under Wine.
export CARGO_PROFILE_DEV_DEBUG=false

has_target() {
  [[ -d $(rustc --print target-libdir --target "$1") ]]
}

# conda-forge has no standard library for this target, so it is built from its source.
build_windows_library() {
  local work=$CARGO_TARGET_DIR/std library source
  library=$(rustc --print target-libdir --target $windows)
  source=$(rustc --print sysroot)/lib/rustlib/src/rust/library
  mkdir -p "$work/lib"
  printf '[package]\nname = "empty"\nedition = "2024"\n[lib]\npath = "lib.rs"\n[workspace]\n' >"$work/Cargo.toml"
  touch "$work/lib.rs"
  RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Zforce-unstable-if-unmarked cargo build --quiet --release --target $windows \
    -Zbuild-std=std,test,panic_unwind --manifest-path "$work/Cargo.toml" --target-dir "$work"
  for object in rsbegin rsend; do
    RUSTC_BOOTSTRAP=1 rustc --target $windows --emit obj -O -o "$work/lib/$object.o" "$source/rtstartup/$object.rs"
  done
  rm "$work/$windows"/release/deps/libempty-*
  cp "$work/$windows"/release/deps/*.{rlib,rmeta} "$work/lib"
  mkdir -p "$(dirname "$library")"
  mv "$work/lib" "$library"
}

need x86_64-w64-mingw32-gcc:gcc-mingw-w64-x86-64-win32
if has_target $windows && has_target $macos; then
  :
elif command -v micromamba >/dev/null; then
  toolchain=$CARGO_TARGET_DIR/rust
  [[ -d $toolchain ]] || micromamba create --quiet --yes --prefix "$toolchain" --channel conda-forge --no-deps \
    {rust,rust-src,rust-std-x86_64-unknown-linux-gnu,rust-std-$macos}=1.96.0
  PATH=$toolchain/bin:$PATH
  has_target $windows || build_windows_library
else
  rustup target add $windows $macos
fi
