//! The entry point that `run-wasm.mjs` calls.
#![expect(unsafe_code, reason = "exporting and importing a symbol counts as unsafe")]

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Only reads the bytes.
    safe fn print(text: *const u8, len: usize);
}

#[unsafe(no_mangle)]
extern "C" fn check_all() -> bool {
    let target = if cfg!(target_feature = "simd128") { "wasm32 +simd128 (node)" } else { "wasm32 (node)" };
    let (text, all_same) = super::check_all(target);
    print(text.as_ptr(), text.len());
    all_same
}
