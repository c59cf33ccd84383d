//! Tests the parser and the help on small tables of options.

use super::*;
use std::ffi::OsString;

const SPEEDS: [(&str, u8); 2] = [("slow", 1), ("fast", 2)];

fn check_number(text: &str) -> Result<(), String> {
    let number = text.parse::<f64>();
    number.map(drop).map_err(|error| error.to_string())
}

const STRICT: CommandSpec = CommandSpec {
    about: "Does things",
    usage: "tool [OPTIONS] <FILE>",
    sections: &[
        Section {
            heading: "Arguments",
            options: &[
                OptionSpec::new(Form::Positional, "file", "FILE", "A file")
                    .allowing(Allowed::Path)
                    .required(),
                OptionSpec::new(Form::Trailing, "rest", "REST", "More").repeatable(),
            ],
        },
        Section {
            heading: "Options",
            options: &[
                OptionSpec::flag("quiet", "Say less").short('q'),
                OptionSpec::flag("loud", "Say more"),
                OptionSpec::flag("a-very-long-secret-option", "").hidden(),
                OptionSpec::value("out", "PATH", Allowed::Path, "Where").short('o'),
                OptionSpec::value("skip", "NAME", Allowed::Text, "Not these").repeatable(),
                OptionSpec::value("size", "N", Allowed::Checked(check_number), "How big"),
                OptionSpec::value("speed", "S", Allowed::OneOf(&SPEEDS), "How fast")
                    .shown_default("slow"),
                OptionSpec::new(Form::OptionalValue, "gate", "PCT", "A limit"),
                OptionSpec::HELP,
            ],
        },
    ],
    footer: "The end.",
    conflicts: &[&["quiet", "loud", "gate"]],
    ..CommandSpec::EMPTY
};

const LENIENT: CommandSpec = CommandSpec {
    allows_overriding: true,
    allows_negative_numbers: true,
    ..STRICT
};

fn parse_line(command: &CommandSpec, line: &str) -> Result<Matches, SyntaxError> {
    let words: Vec<OsString> = line.split_whitespace().map(OsString::from).collect();
    parse(command, &words)
}

fn refusal(command: &CommandSpec, line: &str) -> String {
    parse_line(command, line).err().expect(line).summary()
}

#[test]
fn a_value_may_be_attached_or_be_the_next_word() {
    for line in ["--out x", "--out=x", "-o x", "-ox", "-o=x", "-qox", "-qo x"] {
        let matches = parse_line(&STRICT, &format!("{line} f")).unwrap();
        assert_eq!(matches.text("out"), Some("x"), "{line}");
        assert_eq!(matches.text("file"), Some("f"), "{line}");
    }
    let matches = parse_line(&STRICT, "- -o - --skip=--a=b --skip= --speed fast").unwrap();
    assert_eq!(matches.text("file"), Some("-"));
    assert_eq!(matches.text("out"), Some("-"));
    assert_eq!(matches.texts("skip"), ["--a=b", ""]);
    assert_eq!(matches.choice("speed", &SPEEDS), Some(2));
}

#[test]
fn an_optional_value_must_be_attached() {
    let matches = parse_line(&STRICT, "--gate 3").unwrap();
    assert!(matches.has("gate") && matches.text("gate").is_none());
    assert_eq!(matches.text("file"), Some("3"));
    let matches = parse_line(&LENIENT, "f --gate --gate=3").unwrap();
    assert_eq!(matches.parsed("gate"), Some(3));
    let matches = parse_line(&LENIENT, "f --gate=3 --gate").unwrap();
    assert_eq!(matches.text("gate"), None);
}

#[test]
fn the_words_after_two_dashes_are_never_options() {
    let matches = parse_line(&STRICT, "f -q -- --help -- x").unwrap();
    assert_eq!(matches.texts("rest"), ["--help", "--", "x"]);
    assert!(!matches.has("help"));
}

#[test]
fn a_lenient_command_takes_repeats_and_negative_numbers() {
    let matches = parse_line(&LENIENT, "f -qq --size 1 --size -2.5e1").unwrap();
    assert_eq!(matches.parsed("size"), Some(-25.0));
    assert!(refusal(&LENIENT, "f --size x --size 1").starts_with("invalid value 'x'"));
    assert!(refusal(&LENIENT, "f --size -inf").starts_with("unexpected argument '-i'"));
}

#[test]
fn each_mistake_is_named() {
    let no_size = "a value is required for '--size <N>' but none was supplied";
    for (line, expected) in [
        ("f --siz 1", "unexpected argument '--siz' found"),
        ("--file f", "unexpected argument '--file' found"),
        ("f -qx", "unexpected argument '-x' found"),
        ("f -q=1", "unexpected argument '-=' found"),
        ("f g", "unexpected argument 'g' found"),
        ("f --size -1", "unexpected argument '-1' found"),
        ("f --size", no_size),
        ("f --size --help", no_size),
        ("f --size -- 1", no_size),
        (
            "f --out=",
            "a value is required for '--out <PATH>' but none was supplied",
        ),
        (
            "f --size x",
            "invalid value 'x' for '--size <N>': invalid float literal",
        ),
        (
            "f --speed x",
            "invalid value 'x' for '--speed <S>' [possible values: slow, fast]",
        ),
        (
            "f --loud=1",
            "unexpected value '1' for '--loud' found; no more were expected",
        ),
        (
            "f -q --quiet",
            "the argument '--quiet' cannot be used multiple times",
        ),
        (
            "f --loud -q",
            "the argument '--loud' cannot be used with '--quiet'",
        ),
        (
            "f --loud -q --gate",
            "the argument '--loud' cannot be used with: --quiet --gate[=<PCT>]",
        ),
        (
            "-- f",
            "the following required arguments were not provided: <FILE>",
        ),
    ] {
        assert_eq!(refusal(&STRICT, line), expected, "{line}");
    }
}

#[test]
fn one_of_several_options_may_be_required() {
    let command = CommandSpec {
        requires_one_of: &["quiet", "loud"],
        ..STRICT
    };
    assert!(refusal(&command, "").ends_with("provided: <--quiet|--loud> <FILE>"));
    assert!(parse_line(&command, "f --loud").is_ok());
}

#[test]
fn an_error_has_a_tip_and_the_usage_line() {
    assert_eq!(
        parse_line(&STRICT, "-x").err().unwrap().to_string(),
        "error: unexpected argument '-x' found\n\n  tip: to pass '-x' as a value, use '-- -x'\n\n\
         Usage: tool [OPTIONS] <FILE>\n\nFor more information, try '--help'."
    );
}

#[test]
fn help_ends_parsing_before_the_rules_are_checked() {
    assert!(parse_line(&STRICT, "-q --loud -h -x").unwrap().has("help"));
    assert!(parse_line(&STRICT, "-x -h").is_err());
}

#[test]
fn a_subcommand_takes_the_remaining_words_unparsed() {
    const TOOL: CommandSpec = CommandSpec {
        sections: &[Section {
            heading: "All",
            options: &[
                OptionSpec::new(Form::Subcommand, "run", "", ""),
                OptionSpec::flag("quiet", ""),
            ],
        }],
        ..CommandSpec::EMPTY
    };
    let matches = parse_line(&TOOL, "--quiet run --x=1 -- y").unwrap();
    assert_eq!(matches.texts("run"), ["--x=1", "--", "y"]);
    assert!(matches.has("quiet") && parse_line(&TOOL, "run").unwrap().has("run"));
    assert_eq!(refusal(&TOOL, "walk"), "unrecognized subcommand 'walk'");
    assert_eq!(refusal(&TOOL, "-- run"), "unexpected argument 'run' found");
}

#[test]
fn a_variable_stands_in_for_an_option_that_is_left_out() {
    // Cargo sets this variable for the tests that it runs.
    const NAME: OptionSpec =
        OptionSpec::value("name", "NAME", Allowed::Text, "Who").variable("CARGO_PKG_NAME");
    let command = CommandSpec {
        sections: &[Section {
            heading: "Options",
            options: &[NAME],
        }],
        ..CommandSpec::EMPTY
    };
    let name = |line| parse_line(&command, line).unwrap().parsed::<String>("name");
    assert_eq!(name(""), std::env::var("CARGO_PKG_NAME").ok());
    assert_eq!(name("--name x").unwrap(), "x");
    assert!(help(&command).ends_with("Who [env: CARGO_PKG_NAME]\n"));
}

#[cfg(unix)]
#[test]
fn only_a_path_may_be_other_than_utf8() {
    use std::os::unix::ffi::{OsStrExt, OsStringExt};
    let words = |second: &[u8]| [b"\xfe", second].map(|word| OsString::from_vec(word.to_vec()));
    for word in [&b"--out=\xff"[..], b"-o\xff"] {
        let matches = parse(&STRICT, &words(word)).unwrap();
        assert_eq!(matches.value("file").unwrap().as_bytes(), b"\xfe");
        assert_eq!(matches.value("out").unwrap().as_bytes(), b"\xff");
    }
    let error = parse(&STRICT, &words(b"--skip=\xff")).err().unwrap();
    assert!(error.summary().starts_with("invalid UTF-8"));
}

#[test]
fn help_aligns_each_section_and_leaves_out_hidden_options() {
    let expected = "\
Does things

Usage: tool [OPTIONS] <FILE>

Arguments:
  <FILE>     A file
  [REST]...  More

Options:
  -q, --quiet         Say less
      --loud          Say more
  -o, --out <PATH>    Where
      --skip <NAME>   Not these
      --size <N>      How big
      --speed <S>     How fast [default: slow] [possible values: slow, fast]
      --gate[=<PCT>]  A limit
  -h, --help          Print help

The end.
";
    assert_eq!(help(&STRICT), expected);
}
