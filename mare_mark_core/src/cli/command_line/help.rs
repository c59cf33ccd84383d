//! Lays out a command's help from its table of options.

use super::spec::{CommandSpec, OptionSpec, Section};

/// The number of columns at which a description continues on the next line.
const LINE_WIDTH: usize = 100;

/// Returns the help of a command. It ends with a newline.
pub fn help(command: &CommandSpec) -> String {
    let mut text = format!("{}\n\nUsage: {}\n", command.about, command.usage);
    for section in command.sections {
        push_section(&mut text, section);
    }
    if !command.footer.is_empty() {
        text += &format!("\n{}\n", command.footer);
    }
    text
}

/// Appends a heading and its options. Descriptions are aligned within each section.
fn push_section(text: &mut String, section: &Section) {
    let visible = || section.options.iter().filter(|option| !option.is_hidden);
    let mut width = 0;
    for option in visible() {
        width = width.max(label(option).len());
    }
    *text += &format!("\n{}:\n", section.heading);
    for option in visible() {
        let description = &mut option.help.to_owned();
        push_note(description, "env", option.variable.unwrap_or_default());
        push_note(
            description,
            "default",
            option.shown_default.unwrap_or_default(),
        );
        push_note(description, "possible values", &option.choices().join(", "));
        push_wrapped(text, &format!("  {:width$} ", label(option)), description);
    }
}

/// Appends `label` and then `description`, whose further lines start below its first word.
fn push_wrapped(text: &mut String, label: &str, description: &str) {
    let mut line = label.to_owned();
    for word in description.split(' ') {
        if line.len() + word.len() >= LINE_WIDTH && line.len() > label.len() {
            *text += &format!("{line}\n");
            line = " ".repeat(label.len());
        }
        line += &format!(" {word}");
    }
    *text += &format!("{line}\n");
}

fn label(option: &OptionSpec) -> String {
    match option.short {
        Some(letter) => format!("-{letter}, {option}"),
        None if option.has_long_form() => format!("    {option}"),
        None => option.to_string(),
    }
}

fn push_note(text: &mut String, topic: &str, note: &str) {
    if !note.is_empty() {
        *text += &format!(" [{topic}: {note}]");
    }
}
