//! The `mare-mark` command: reports from records, replays of failures and comparisons with a git revision.

fn main() -> std::process::ExitCode {
    mare_mark::__private::tool_main()
}
