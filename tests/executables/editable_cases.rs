//! The payloads of `editable`, as cases.

mod editable;

use mare_mark::{case, fixture};

mare_mark::main!();

#[case]
fn edited() {
    editable::untouched();
    editable::edited();
}

#[case]
fn untouched() {
    editable::untouched();
}

#[case]
fn rarely() {
    editable::rarely();
}

#[case]
fn on_a_thread() {
    editable::on_a_thread();
}

#[case]
fn in_a_child() {
    editable::in_a_child();
}

#[fixture(id = "list", version = 1)]
fn list() -> Vec<u8> {
    editable::make_list()
}

#[case(fixture = list)]
fn first(list: &[u8]) -> u8 {
    list[0]
}
