//! The *plants*: blocks of code that are inserted at a site, in one form for the baseline and in
//! another for the edit. Each passes its result to `black_box`, so the optimiser has to keep it.

use super::random::Random;
use super::subjects::Kind;

/// The pattern of a plant. `bb` is `black_box`, and these stand for something else:
///
/// - `«old¦new»` is one text in the baseline and another in the edit.
/// - `NUMBER` is an even number of eight digits that the plant has to itself.
/// - `ENTRIES` is a list of `LENGTH` numbers. The one at `INDEX` differs in the edit.
/// - `WORDS` is the same list, as strings.
pub struct Pattern {
    kind: Kind,
    pub description: &'static str,
    /// Whether the edit must leave every byte of the instructions as it is. An edit to a float or
    /// a short string need not, because the linker orders those by their contents, and instructions
    /// hold their addresses.
    pub is_data: bool,
    text: &'static str,
}

const fn any(kind: Kind, description: &'static str, text: &'static str) -> Pattern {
    Pattern {
        kind,
        description,
        is_data: false,
        text,
    }
}

const fn data(kind: Kind, description: &'static str, text: &'static str) -> Pattern {
    Pattern {
        kind,
        description,
        is_data: true,
        text,
    }
}

static PATTERNS: &[Pattern] = &[
    any(Kind::Code, "a new statement", "«¦bb(bb(NUMBERu64).rotate_left(5));»"),
    any(Kind::Code, "another operator", "bb(bb(NUMBERu64) «|¦^» bb(3));"),
    any(Kind::Code, "another comparison", "bb(bb(NUMBERu64) «<¦<=» bb(3));"),
    any(
        Kind::Code,
        "the body of a callee",
        "#[inline(never)] fn callee(x: u64) -> u64 { x «|¦^» NUMBER } bb(callee(bb(1)));",
    ),
    any(
        Kind::Code,
        "the order of two calls",
        "#[inline(never)] fn one(x: u64) -> u64 { x ^ NUMBER }
         #[inline(never)] fn two(x: u64) -> u64 { x | NUMBER }
         bb(«one(two¦two(one»(bb(1))));",
    ),
    any(Kind::Constant, "an integer in an instruction", "const C: u32 = NUMBER + «0¦1»; bb(C);"),
    any(Kind::Constant, "a float", "const C: f64 = NUMBER.«1¦2»; bb(bb(1.5f64) * C);"),
    data(
        Kind::Constant,
        "the end of a string",
        r#"const C: &str = "constant NUMBER «a¦b»"; bb(bb(C).as_bytes().last().copied());"#,
    ),
    data(Kind::Constant, "a static", "static C: u64 = NUMBER + «0¦1»; bb(*bb(&C));"),
    data(
        Kind::Constant,
        "the first value of an atomic",
        "use ::core::sync::atomic::{AtomicU64, Ordering};
         static C: AtomicU64 = AtomicU64::new(NUMBER + «0¦1»); bb(bb(&C).load(Ordering::Relaxed));",
    ),
    data(
        Kind::Constant,
        "the first value of a thread-local",
        "use ::core::cell::Cell;
         crate::seeded::std::thread_local!(static C: Cell<u64> = const { Cell::new(NUMBER + «0¦1») });
         bb(C.with(|cell| bb(cell).get()));",
    ),
    data(Kind::Table, "a `const` table", "const T: [u32; LENGTH] = [ENTRIES]; bb(T[bb(INDEX)]);"),
    data(Kind::Table, "a `static` table", "static T: [u64; LENGTH] = [ENTRIES]; bb(T[bb(INDEX)]);"),
    data(
        Kind::Table,
        "a `const` table whose index starts at 1,000",
        "const T: &[u32; LENGTH] = &[ENTRIES]; bb(T[bb(INDEX + 1000) - 1000]);",
    ),
    data(
        Kind::Table,
        "a table behind a `static` slice",
        "static T: &[u32] = &[ENTRIES]; bb(bb(&T)[bb(INDEX)]);",
    ),
    any(
        Kind::Table,
        "a `const` table of strings",
        "const T: &[&str] = &[WORDS]; bb(T[bb(INDEX)].as_bytes().last().copied());",
    ),
    any(
        Kind::Pointer,
        "the body of a function behind a pointer",
        "fn callee(x: u64) -> u64 { x «|¦^» NUMBER }
         static P: fn(u64) -> u64 = callee; bb(bb(&P)(1));",
    ),
    any(
        Kind::Pointer,
        "the body of a method behind a vtable",
        "trait Callee { fn call(&self) -> u64; } struct One(u64);
         impl Callee for One { fn call(&self) -> u64 { self.0 «|¦^» NUMBER } }
         bb(bb(&One(1) as &dyn Callee).call());",
    ),
    data(
        Kind::Pointer,
        "the targets of two function pointers, both of which are called",
        "fn one(x: u64) -> u64 { x ^ NUMBER } fn two(x: u64) -> u64 { x | NUMBER }
         static P: [fn(u64) -> u64; 2] = [«one, two¦two, one»]; bb(bb(&P)[0](bb(&P)[1](2)));",
    ),
    data(
        Kind::Pointer,
        "the type behind a `static` trait object",
        "trait Callee: Sync { fn call(&self) -> u64; } struct One; struct Two;
         impl Callee for One { fn call(&self) -> u64 { NUMBER } }
         impl Callee for Two { fn call(&self) -> u64 { NUMBER + 1 } }
         static BOTH: [&dyn Callee; 2] = [&One, &Two];
         static P: &&dyn Callee = &BOTH[«0¦1»]; bb(bb(&P).call());",
    ),
    any(
        Kind::Pointer,
        "a constant of a function behind a pointer",
        "fn callee(x: f64) -> f64 { x * NUMBER.«1¦2» } bb(bb(callee as fn(f64) -> f64)(1.5));",
    ),
];

impl Pattern {
    /// The patterns for edits of `kind`. An edit to setup may have any.
    pub fn of_kind(kind: Kind) -> Vec<&'static Self> {
        PATTERNS
            .iter()
            .filter(|it| it.kind == kind || kind == Kind::Setup)
            .collect()
    }

    /// A plant's text in the baseline and in the edit.
    pub fn fill(&self, random: &mut Random) -> [String; 2] {
        let number = 10_000_000 + 2 * random.below(40_000_000);
        let length = 3 + random.below(300);
        let index = random.below(length);
        let entry = |at: usize| {
            let value = number + 2 * at * at;
            if at == index {
                format!("«{value}¦{}»", value + 1)
            } else {
                value.to_string()
            }
        };
        let entries: Vec<String> = (0..length).map(entry).collect();
        let text = (self.text)
            .replace("ENTRIES", &entries.join(", "))
            .replace("WORDS", &format!("\"{}\"", entries.join("\", \"")))
            .replace("NUMBER", &number.to_string())
            .replace("LENGTH", &length.to_string())
            .replace("INDEX", &format!("{index}usize"));
        [0, 1].map(|form| {
            // The parts are in turn common text, text of the baseline and text of the edit.
            let parts = text.split(['«', '¦', '»']).enumerate();
            let parts = parts.filter(|(at, _)| at % 3 == 0 || at % 3 == form + 1);
            block(&parts.map(|(_, part)| part).collect::<String>())
        })
    }
}

/// Makes a block of `statements`, in which `bb` is `black_box`. It is one line, so that the line
/// numbers in the crate's panic messages stay as they are.
pub fn block(statements: &str) -> String {
    format!(
        "{{ use ::core::hint::black_box as bb; {} }};",
        statements.replace('\n', " ")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_plant_has_two_forms_that_are_one_line_of_tokens() {
        for pattern in PATTERNS {
            let [old, new] = pattern.fill(&mut Random::new(1, pattern.description));
            assert_ne!(old, new, "{}", pattern.description);
            for text in [old, new] {
                assert!(text.parse::<proc_macro2::TokenStream>().is_ok(), "{text}");
                assert!(text.is_ascii() && !text.contains('\n'), "{text}");
            }
        }
    }
}
