//! The list of the real suites.

/// Which half of the suites one belongs to. mare_mark is tuned only on the development half, so the
/// held-out half shows how it does on code that it has not been fitted to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Half {
    Development,
    HeldOut,
}

impl Half {
    pub const BOTH: [Self; 2] = [Self::Development, Self::HeldOut];

    /// Its name on the command line and in the table.
    pub fn name(self) -> &'static str {
        match self {
            Self::Development => "development",
            Self::HeldOut => "held-out",
        }
    }
}

/// One bench target of a published crate.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Suite {
    /// The name of the crate.
    pub name: &'static str,
    pub version: &'static str,
    /// The name of the target's file in `benches/`, without `.rs`.
    pub bench: &'static str,
    pub half: Half,
    /// The last version before [`version`](Self::version) that was not yanked, if the row
    /// `real-versions` compares the two.
    pub previous: Option<&'static str>,
    /// The features of the crate that are turned on. The default ones are off unless listed.
    pub features: &'static [&'static str],
    /// The manifest lines of the other crates that the target uses, apart from Criterion.
    pub dependencies: &'static [&'static str],
    /// Benchmarks whose time is known to differ from Criterion's. Each entry is the start of a name
    /// and the cause.
    pub known_causes: &'static [(&'static str, &'static str)],
}

impl Suite {
    const fn new(
        name: &'static str,
        version: &'static str,
        bench: &'static str,
        half: Half,
    ) -> Self {
        Self {
            name,
            version,
            bench,
            half,
            previous: None,
            features: &[],
            dependencies: &[],
            known_causes: &[],
        }
    }

    /// A name for its folders, which changes if another version or target is chosen.
    pub fn id(&self) -> String {
        format!("{}-{}-{}", self.name, self.version, self.bench)
    }

    /// The path of its bench target's file within the crate.
    pub fn bench_file(&self) -> String {
        format!("benches/{}.rs", self.bench)
    }

    /// Why the time of `benchmark` differs from Criterion's, if that is known.
    pub fn known_cause(&self, benchmark: &str) -> Option<&'static str> {
        let mut causes = self.known_causes.iter();
        causes
            .find(|(start, _)| benchmark.starts_with(start))
            .map(|&(_, cause)| cause)
    }
}

const INLINED_IN_ONE_UNIT: &str = "Criterion's build calls a generic function that is inlined here, \
    where the bench is one codegen unit.";

/// All real suites. The comment on each says what it adds to their variety.
pub static SUITES: &[Suite] = &[
    // Setup of a million timers outside the closure.
    Suite {
        dependencies: &[r#"futures-lite = "2""#],
        ..Suite::new("async-io", "2.7.0", "timer", Half::Development)
    },
    // rayon's thread pool.
    Suite {
        dependencies: &[r#"rayon = "1""#],
        ..Suite::new("atomic-waker", "1.1.2", "waker", Half::Development)
    },
    // Reads a file.
    Suite {
        features: &["rand"],
        ..Suite::new("easy_reader", "0.5.2", "benchmarks", Half::Development)
    },
    // Starts twenty threads inside `iter_custom`, and has a clock thread in the background.
    Suite {
        features: &["std", "dashmap", "quanta"],
        known_causes: &[("single_threaded/direct", INLINED_IN_ONE_UNIT)],
        dependencies: &[r#"nonzero_ext = "0.3""#, r#"tynm = "0.2""#],
        ..Suite::new(
            "governor",
            "0.10.4",
            "governor_criterion_benches",
            Half::Development,
        )
    },
    // Many short calls, with a measurement time of 100 ms.
    Suite {
        previous: Some("1.9.5"),
        features: &["std"],
        dependencies: &[r#"rand = "0.8""#],
        ..Suite::new("httparse", "1.10.0", "parse", Half::Development)
    },
    // Calls of a few nanoseconds.
    Suite {
        previous: Some("1.0.15"),
        ..Suite::new("itoa", "1.0.16", "bench", Half::Development)
    },
    // Grows vectors of up to 10 MB.
    Suite {
        features: &["std"],
        ..Suite::new("pest", "2.9.2", "stack", Half::Development)
    },
    // Calibrates a clock on its first call.
    Suite {
        features: &["mock"],
        ..Suite::new("quanta", "0.13.0", "timing", Half::Development)
    },
    // Slow calls on large inputs that are slow to make.
    Suite {
        dependencies: &[
            r#"proptest = { version = "1", default-features = false, features = ["std"] }"#,
            r#"test-strategy = "0.4""#,
        ],
        ..Suite::new("rangemap", "1.10.0", "benches", Half::Development)
    },
    // Starts a producer and a consumer inside `iter_custom`.
    Suite {
        features: &["std"],
        ..Suite::new("rtrb", "0.3.2", "two_threads", Half::Development)
    },
    // A hand-written `main`.
    Suite {
        previous: Some("1.1.8"),
        known_causes: &[(
            "insert",
            "Criterion prepares so many inputs at once that its calls take page faults.",
        )],
        ..Suite::new("thread_local", "1.1.9", "thread_local", Half::Development)
    },
    // Groups of competing functions.
    Suite {
        features: &["alloc"],
        ..Suite::new("tinystr", "0.8.4", "construct", Half::Development)
    },
    // Threads that spin outside the closures.
    Suite {
        previous: Some("1.8.2"),
        dependencies: &[r#"crossbeam-utils = "0.8""#],
        ..Suite::new("arc-swap", "1.9.0", "track", Half::HeldOut)
    },
    // Slow calls on up to eight threads.
    Suite {
        features: &["std"],
        dependencies: &[r#"easy-parallel = "3""#],
        ..Suite::new("concurrent-queue", "2.5.0", "bench", Half::HeldOut)
    },
    // `to_async` on Tokio's thread pool.
    Suite {
        features: &["managed"],
        dependencies: &[r#"tokio = { version = "1", features = ["rt-multi-thread"] }"#],
        ..Suite::new("deadpool", "0.13.1", "managed", Half::HeldOut)
    },
    // Wakes thousands of listeners.
    Suite {
        features: &["std"],
        ..Suite::new("event-listener", "5.4.2", "bench", Half::HeldOut)
    },
    // Passes over large vectors.
    Suite {
        features: &["use_std"],
        ..Suite::new("itertools", "0.15.0", "tuples", Half::HeldOut)
    },
    // Large maps of strings, some of them built outside the closures.
    Suite {
        features: &["serde"],
        dependencies: &[
            r#"postcard = { version = "1", default-features = false, features = ["use-std"] }"#,
            r#"rand = "0.9""#,
        ],
        ..Suite::new("litemap", "0.8.3", "litemap", Half::HeldOut)
    },
    // Groups of two functions.
    Suite::new("ryu", "1.0.23", "bench", Half::HeldOut),
    // Small allocations.
    Suite {
        features: &["std"],
        ..Suite::new("semver", "1.0.28", "parse", Half::HeldOut)
    },
    // Random inputs, and assertions after `iter`.
    Suite {
        previous: Some("0.3.2"),
        features: &["std"],
        dependencies: &[r#"rand = "0.9""#],
        ..Suite::new("smol_str", "0.3.4", "bench", Half::HeldOut)
    },
    // Calls that do almost nothing.
    Suite {
        features: &["alloc"],
        known_causes: &[("tinyvec_macro/16 of 32", INLINED_IN_ONE_UNIT)],
        ..Suite::new("tinyvec", "1.13.3", "macros", Half::HeldOut)
    },
    // Installs a global subscriber between benchmarks.
    Suite {
        features: &["std"],
        dependencies: &[r#"log = "0.4""#],
        known_causes: &[(
            "event/none",
            "The loop has the same five instructions in both builds. They take one cycle within a \
             cache line, and two across the end of one.",
        )],
        ..Suite::new("tracing", "0.1.44", "event", Half::HeldOut)
    },
    // Formats strings.
    Suite {
        features: &["alloc"],
        ..Suite::new("writeable", "0.6.4", "writeable", Half::HeldOut)
    },
];
