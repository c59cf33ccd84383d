//! The list of the crates that are edited. They are real suites that compile quickly.

use crate::context::Context;
use crate::real::suites::{SUITES, Suite};

/// What an edit changes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Code,
    Constant,
    Table,
    Setup,
    /// A callee behind a function pointer or a vtable.
    Pointer,
}

impl Kind {
    pub const ALL: [Self; 5] = [
        Self::Code,
        Self::Constant,
        Self::Table,
        Self::Setup,
        Self::Pointer,
    ];
}

pub struct Subject {
    /// The name of its real suite.
    pub name: &'static str,
    /// The number of edits that the row `code-edits` makes to it.
    pub edits: usize,
    /// The number of slowdowns that the row `causes` makes in it.
    pub slowdowns: usize,
    pub benchmarks: &'static [Benchmark],
    pub own_edits: &'static [OwnEdit],
    /// Calls that a slowdown can repeat. Each entry is the calling function, the callee and the
    /// arguments. The caller's line that has the call must start a statement.
    pub calls: &'static [(&'static str, &'static str, &'static [&'static str])],
}

pub struct Benchmark {
    pub name: &'static str,
    /// Roughly how long a call takes. It only guides the choice of slowdowns.
    pub ns: f64,
}

/// An edit to the crate's own code or data, for which nothing is planted.
pub struct OwnEdit {
    pub kind: Kind,
    pub file: &'static str,
    /// The change is to the text that follows this text.
    pub after: &'static str,
    pub change: Change,
    /// The function that holds or reads what is changed. The probe must see the benchmark run it.
    pub function: &'static str,
    pub benchmark: &'static str,
}

pub enum Change {
    /// Lowers any one digit of the item's value. A crate's table can take several such edits.
    Digit,
    Replace(&'static str, &'static str),
}

impl Subject {
    /// The subjects whose suites the options choose.
    pub fn chosen(cx: &Context) -> impl Iterator<Item = &'static Self> {
        SUBJECTS
            .iter()
            .filter(|it| cx.options.suites.contains(&it.suite()))
    }

    pub fn suite(&self) -> &'static Suite {
        let suite = SUITES.iter().find(|suite| suite.name == self.name);
        suite.expect("a subject is a real suite")
    }
}

const fn benchmark(name: &'static str, ns: f64) -> Benchmark {
    Benchmark { name, ns }
}

const fn own(
    kind: Kind,
    (file, after): (&'static str, &'static str),
    change: Change,
    (function, benchmark): (&'static str, &'static str),
) -> OwnEdit {
    OwnEdit {
        kind,
        file,
        after,
        change,
        function,
        benchmark,
    }
}

pub static SUBJECTS: &[Subject] = &[
    Subject {
        name: "httparse",
        edits: 15,
        slowdowns: 8,
        benchmarks: &[
            benchmark("req/req", 250.0),
            benchmark("resp_short/resp_short", 60.0),
            benchmark("uri/uri_0008b", 10.0),
        ],
        own_edits: &[
            own(
                Kind::Table,
                ("src/lib.rs", "static TOKEN_MAP"),
                Change::Replace("b'~'", "0xFF"),
                ("is_header_name_token", "req/req"),
            ),
            own(
                Kind::Table,
                ("src/lib.rs", "static URI_MAP"),
                Change::Replace("0xFF", "0xFE"),
                ("is_uri_token", "uri/uri_0008b"),
            ),
            own(
                Kind::Setup,
                ("benches/parse.rs", "const CHUNK64"),
                Change::Replace("wp", "pw"),
                ("uri", "uri/uri_0008b"),
            ),
        ],
        calls: &[],
    },
    Subject {
        name: "itoa",
        edits: 35,
        slowdowns: 8,
        benchmarks: &[
            benchmark("u64[max]/itoa", 12.0),
            benchmark("u128[max]/itoa", 30.0),
            benchmark("i16[min]/itoa", 4.0),
        ],
        own_edits: &[
            own(
                Kind::Table,
                ("src/lib.rs", "static DECIMAL_PAIRS"),
                Change::Digit,
                ("fmt", "u64[max]/itoa"),
            ),
            own(
                Kind::Table,
                ("src/lib.rs", "static DECIMAL_PAIRS"),
                Change::Digit,
                ("enc_16lsd", "u128[max]/itoa"),
            ),
            own(
                Kind::Table,
                ("src/lib.rs", "static DECIMAL_PAIRS"),
                Change::Digit,
                ("fmt", "i16[min]/itoa"),
            ),
            own(
                Kind::Constant,
                ("src/lib.rs", "const EXP"),
                Change::Replace("19", "20"),
                ("divmod100", "u64[max]/itoa"),
            ),
            own(
                Kind::Constant,
                ("src/lib.rs", "const M_HIGH"),
                Change::Replace("181;", "182;"),
                ("div_rem_1e16", "u128[max]/itoa"),
            ),
            own(
                Kind::Code,
                ("src/lib.rs", "if self < 0"),
                Change::Replace("b'-'", "b'~'"),
                ("write", "i16[min]/itoa"),
            ),
            own(
                Kind::Setup,
                ("benches/bench.rs", "u64[max]"),
                Change::Replace("MAX", "MAX - 1"),
                ("do_bench", "u64[max]/itoa"),
            ),
        ],
        calls: &[("fmt", "div_rem_1e16", &["self"])],
    },
    Subject {
        name: "thread_local",
        edits: 40,
        slowdowns: 4,
        benchmarks: &[benchmark("get", 2.0), benchmark("insert", 30.0)],
        own_edits: &[own(
            Kind::Setup,
            ("benches/thread_local.rs", "Box::new"),
            Change::Replace("0", "7"),
            ("main", "get"),
        )],
        calls: &[],
    },
    Subject {
        name: "event-listener",
        edits: 20,
        slowdowns: 8,
        benchmarks: &[benchmark("notify_and_wait", 700_000.0)],
        own_edits: &[own(
            Kind::Setup,
            ("benches/bench.rs", "with_capacity"),
            Change::Replace("COUNT", "COUNT * 2"),
            ("bench_events", "notify_and_wait"),
        )],
        calls: &[],
    },
    Subject {
        name: "ryu",
        edits: 35,
        slowdowns: 11,
        benchmarks: &[
            benchmark("f64[max]/ryu", 30.0),
            benchmark("f64[short]/ryu", 45.0),
            benchmark("f32[e]/ryu", 20.0),
        ],
        own_edits: &[
            own(
                Kind::Table,
                ("src/d2s_full_table.rs", "static DOUBLE_POW5_INV_SPLIT"),
                Change::Digit,
                ("d2d", "f64[max]/ryu"),
            ),
            own(
                Kind::Table,
                ("src/d2s_full_table.rs", "static DOUBLE_POW5_SPLIT"),
                Change::Digit,
                ("d2d", "f64[short]/ryu"),
            ),
            own(
                Kind::Table,
                ("src/d2s_full_table.rs", "static DOUBLE_POW5_SPLIT"),
                Change::Digit,
                ("mul_pow5_div_pow2", "f32[e]/ryu"),
            ),
            own(
                Kind::Table,
                ("src/digit_table.rs", "static DIGIT_TABLE"),
                Change::Digit,
                ("write_mantissa", "f32[e]/ryu"),
            ),
            own(
                Kind::Constant,
                ("src/d2s.rs", "const DOUBLE_BIAS"),
                Change::Replace("1023", "1024"),
                ("d2d", "f64[short]/ryu"),
            ),
            own(
                Kind::Constant,
                ("src/f2s.rs", "const FLOAT_BIAS"),
                Change::Replace("127", "128"),
                ("f2d", "f32[e]/ryu"),
            ),
            own(
                Kind::Setup,
                ("benches/bench.rs", "f64[short]"),
                Change::Replace("1234", "1235"),
                ("do_bench", "f64[short]/ryu"),
            ),
        ],
        calls: &[
            ("format64", "d2d", &["ieee_mantissa", "ieee_exponent"]),
            ("format32", "f2d", &["ieee_mantissa", "ieee_exponent"]),
            ("format64", "decimal_length17", &["v.mantissa"]),
        ],
    },
    Subject {
        name: "semver",
        edits: 35,
        slowdowns: 11,
        benchmarks: &[
            benchmark("parse Prerelease", 25.0),
            benchmark("parse Version", 80.0),
            benchmark("parse VersionReq", 110.0),
        ],
        own_edits: &[
            own(
                Kind::Code,
                ("src/parse.rs", "fn numeric_identifier"),
                Change::Replace("> b'9'", ">= b'9'"),
                ("numeric_identifier", "parse Version"),
            ),
            own(
                Kind::Constant,
                ("src/parse.rs", "checked_mul"),
                Change::Replace("10", "11"),
                ("numeric_identifier", "parse VersionReq"),
            ),
            own(
                Kind::Setup,
                ("benches/parse.rs", "parse Version\""),
                Change::Replace("f85", "f86"),
                ("bench", "parse Version"),
            ),
        ],
        calls: &[
            ("from_str", "numeric_identifier", &["text", "pos"]),
            ("comparator", "op", &["input"]),
            (
                "build_identifier",
                "identifier",
                &["input", "Position::Build"],
            ),
        ],
    },
    Subject {
        name: "smol_str",
        edits: 20,
        slowdowns: 6,
        benchmarks: &[
            benchmark("SmolStr::from len=50", 30.0),
            benchmark("format_smolstr! len=12", 50.0),
            benchmark("replace_smolstr len=50", 100.0),
        ],
        own_edits: &[],
        calls: &[],
    },
];
