//! `cargo install` copies only programs, so the command carries the driver's shared library inside itself.
//!
//! Cargo builds that library beside the driver's rlib, before it compiles the command, but stable Cargo tells only the
//! compiler where. A macro can read the compiler's arguments, and a build script cannot.

use proc_macro::TokenStream;
use std::{env, path::Path};

/// An `Option<&[u8]>` with the library. It is `None` where there is none, as in `cargo check`.
#[proc_macro]
pub fn driver_library(_: TokenStream) -> TokenStream {
    let library = env::args_os().find_map(|argument| {
        let rlib = argument.to_str()?.strip_prefix("tachylite_icd=")?.strip_suffix(".rlib")?;
        Path::new(&format!("{rlib}.so")).canonicalize().ok()?.into_os_string().into_string().ok()
    });
    let code = library.map_or("None".into(), |path| format!("Some(include_bytes!({path:?}))"));
    code.parse().expect("the debug form of a string is a literal")
}
