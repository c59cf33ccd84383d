//! Gives the program's cases to the workers that run in this process.

use crate::cli::bench::program::Program;
use crate::process;

pub(in crate::cli::bench) fn offer_cases(program: &mut Program<'_>) {
    process::offer_cases(Box::leak(Box::new(Program {
        origin: Box::leak(Box::new(*program.origin)),
        main_file: program.main_file.to_owned().leak(),
        prebuilt: None,
        ..*program
    })));
}
