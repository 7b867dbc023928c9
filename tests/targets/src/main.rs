//! `golden LABEL` checks every backend against the golden hashes. `golden --print` prints them.

use std::process::ExitCode;

fn main() -> ExitCode {
    let argument = std::env::args().nth(1).unwrap_or_else(|| "this machine".to_owned());
    if argument == "--print" {
        print!("{}", maul_targets::report(maul_core::Backend::Scalar));
        return ExitCode::SUCCESS;
    }
    let (text, all_same) = maul_targets::check_all(&argument);
    print!("{text}");
    ExitCode::from(u8::from(!all_same))
}
