//! Finds the functions that a benchmark ran in the current build and that differ in the baseline.
//!
//! Each function that ran needs a counterpart. One with a name of its own has that of the same name.
//! The instances of a generic function share a name, so they are paired through their callers: where
//! two functions are the same, whatever they refer to at the same place is a pair too.
//!
//! If everything that ran has an equal counterpart, the baseline runs those counterparts and nothing
//! else. So the baseline need not be traced.

use super::build::BuildCode;
use super::executable::{Executable, POINTER_BYTES, Target, symbol_at};
use super::instructions::Instructions;
use super::matcher::{Match, match_functions, slot_of_stub};
use super::names::{demangled, is_compared};
use super::neighbours::without_padding;
use crate::model::CompactSort;
use crate::model::harness::is_harness_path;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// The functions of the C library that run code from outside the executable, by how their names begin.
const OUTSIDE_CODE_IMPORTS: [&str; 8] = [
    "fork",
    "vfork",
    "exec",
    "posix_spawn",
    "pidfd_spawn",
    "system",
    "popen",
    "dlopen",
];

/// The function that runs for each frame that a panic unwinds.
const UNWINDER: &str = "rust_eh_personality";

/// How the code that a benchmark ran differs from the baseline's.
#[derive(Default)]
pub(crate) struct Difference {
    /// The names of the functions that differ. Those that ran in the timed calls come first.
    pub changed_functions: Vec<String>,
    /// Whether the benchmark starts a process or loads a library, whose code was not compared.
    pub runs_outside_code: bool,
    /// Why the code may differ even if no function was found to.
    pub doubt: Option<String>,
}

/// What is known about one function of the current build.
#[derive(Clone, Copy, Default)]
struct State {
    has_run: bool,
    is_timed: bool,
    is_paired: bool,
    is_changed: bool,
}

/// Compares the current build with one baseline. It remembers each pair of functions, since most are
/// the same for every benchmark.
#[derive(Default)]
pub(crate) struct Comparer {
    /// The value is `None` for a pair that differs.
    matches: HashMap<[usize; 2], Option<Rc<Match>>>,
    /// For each function of the current build that has run, whether it runs outside code.
    runs_outside_code: Vec<Option<bool>>,
}

impl Comparer {
    /// Compares what a benchmark ran. `ran` has the address of each function that ran in the first of
    /// the `builds`, and whether it did so in the timed calls.
    ///
    /// If `inputs_vary`, the functions that other inputs could lead the timed calls to must not differ
    /// either.
    pub fn compare(
        &mut self,
        builds: [&BuildCode<'_>; 2],
        ran: &[(u64, bool)],
        inputs_vary: bool,
    ) -> Difference {
        let executable = &builds[0].executable;
        let mut walk = Walk {
            builds,
            matches: &mut self.matches,
            states: vec![State::default(); executable.functions.len()],
            visited: HashSet::new(),
            timed_pairs: Vec::new(),
            doubt: None,
            has_run: Vec::new(),
        };
        let (mut functions, mut runs_outside_code) = (Vec::new(), false);
        self.runs_outside_code
            .resize(executable.functions.len(), None);
        for &(address, is_timed) in ran {
            let function = builds[0].function_at(address);
            if let Some(function) =
                function.filter(|&it| is_compared(executable.functions[it].name))
            {
                (
                    walk.states[function].has_run,
                    walk.states[function].is_timed,
                ) = (true, is_timed);
                functions.push(function);
                runs_outside_code |= *self.runs_outside_code[function]
                    .get_or_insert_with(|| calls_outside_code(executable, function));
            }
        }
        if executable.loads_same_as(&builds[1].executable) {
            return Difference {
                runs_outside_code,
                ..Difference::default()
            };
        }

        walk.doubt = compare_surroundings(builds);
        let has_panicked = functions
            .iter()
            .any(|&it| builds[0].name(it).ends_with(UNWINDER));
        if !inputs_vary && !has_panicked {
            walk.has_run = vec![false; executable.functions.len()];
            for function in ran.iter().filter_map(|it| builds[0].function_at(it.0)) {
                walk.has_run[function] = true;
            }
        }
        functions
            .compact_sort_by_key(|&it| (builds[0].functions_named(builds[0].name(it)).len(), it));
        for &function in &functions {
            if !walk.states[function].is_paired {
                walk.pair_by_name(function);
            }
        }
        if inputs_vary {
            walk.look_for_changes_within_reach();
        }

        functions.retain(|&it| walk.states[it].is_changed || !walk.states[it].is_paired);
        functions.compact_sort_by_key(|&it| {
            let name = builds[0].name(it);
            (!walk.states[it].is_timed, is_harness_path(name), name)
        });
        let mut changed_functions = Vec::new();
        for function in functions {
            changed_functions.push(builds[0].name(function).to_owned());
        }
        changed_functions.dedup();
        Difference {
            changed_functions,
            runs_outside_code,
            doubt: walk.doubt,
        }
    }
}

/// The comparison of one benchmark.
struct Walk<'w, 'e> {
    builds: [&'w BuildCode<'e>; 2],
    matches: &'w mut HashMap<[usize; 2], Option<Rc<Match>>>,
    states: Vec<State>,
    visited: HashSet<[usize; 2]>,
    /// The pairs whose function in the current build ran in the timed calls.
    timed_pairs: Vec<[usize; 2]>,
    doubt: Option<String>,
    /// Whether each function of the current build ran. It is empty if that does not tell which blocks
    /// can run, because other inputs may run others or because something panicked.
    has_run: Vec<bool>,
}

impl Walk<'_, '_> {
    #[inline(never)]
    fn matched(&mut self, pair: [usize; 2]) -> Option<Rc<Match>> {
        let compare = |has_run| {
            match_functions(self.builds, pair, has_run)
                .ok()
                .map(Rc::new)
        };
        let whole = self.matches.entry(pair).or_insert_with(|| compare(None));
        let is_setup = self.has_run.get(pair[0]) == Some(&true) && !self.states[pair[0]].is_timed;
        match whole {
            None if is_setup => compare(Some(&self.has_run)),
            _ => whole.clone(),
        }
    }

    /// Pairs a function with an equal one of the same name, if there is one.
    fn pair_by_name(&mut self, function: usize) {
        let [ours, theirs] = self.builds;
        let symbol = ours.executable.functions[function].name;
        let mut candidates = theirs.functions_named(ours.name(function)).to_vec();
        // The hash in a symbol usually stays the same, and then says which instance is meant.
        candidates.compact_sort_by_key(|&it| theirs.executable.functions[it].name != symbol);
        if let Some(counterpart) = candidates
            .into_iter()
            .find(|&it| self.matched([function, it]).is_some())
        {
            self.compare_with_callees([function, counterpart]);
        }
    }

    /// Compares a pair, and every pair that it leads to among the functions that ran.
    fn compare_with_callees(&mut self, first: [usize; 2]) {
        let mut pending = vec![first];
        while let Some(pair) = pending.pop() {
            if !self.visited.insert(pair) {
                continue;
            }
            let found = self.matched(pair);
            let state = &mut self.states[pair[0]];
            state.is_paired = true;
            state.is_changed |= found.is_none();
            let Some(found) = found else {
                if !state.has_run {
                    self.add_doubt(pair[0], "differs, and part of it may have run");
                }
                continue;
            };
            if state.is_timed {
                self.timed_pairs.push(pair);
            }
            if found.has_doubt {
                self.add_doubt(pair[0], "may read data that differs");
            }
            for callee in &found.callees {
                if callee.is_interior || self.states[callee.functions[0]].has_run {
                    pending.push(callee.functions);
                }
            }
        }
    }

    /// Compares every function that the timed ones refer to, whether it ran or not.
    fn look_for_changes_within_reach(&mut self) {
        let mut pending = std::mem::take(&mut self.timed_pairs);
        self.visited.clear();
        while let Some(pair) = pending.pop() {
            if !self.visited.insert(pair) {
                continue;
            }
            match self.matched(pair).filter(|found| !found.has_doubt) {
                Some(found) => found
                    .callees
                    .iter()
                    .for_each(|it| pending.push(it.functions)),
                None => {
                    return self.add_doubt(pair[0], "differs, and another input could reach it");
                }
            }
        }
    }

    fn add_doubt(&mut self, function: usize, finding: &str) {
        let name = self.builds[0].name(function);
        self.doubt
            .get_or_insert_with(|| format!("`{name}` {finding}"));
    }
}

/// Compares what no function can be blamed for: the shared libraries, and the first values of
/// thread-local statics. Returns what differs.
fn compare_surroundings([ours, theirs]: [&BuildCode<'_>; 2]) -> Option<String> {
    if ours.executable.libraries != theirs.executable.libraries {
        return Some("the builds use different shared libraries".to_owned());
    }
    let their_values = thread_local_values(theirs);
    for (name, value) in thread_local_values(ours) {
        let mut namesakes = their_values.iter().filter(|it| it.0 == name);
        if namesakes.clone().next().is_some() && !namesakes.any(|it| it.1 == value) {
            return Some(format!(
                "the thread-local `{name}` starts with another value"
            ));
        }
    }
    None
}

/// Returns the name of each thread-local static, and its first value. That is followed by whatever the
/// pointers in the value point to.
fn thread_local_values(build: &BuildCode<'_>) -> Vec<(String, Vec<u8>)> {
    let (executable, mut values) = (&build.executable, Vec::new());
    let (start, all) = executable.thread_local_values;
    let within = |offset: u64| offset.min(all.len() as u64);
    for symbol in &executable.thread_locals {
        let (from, to) = (within(symbol.range.start), within(symbol.range.end));
        let mut value = all[from as usize..to as usize].to_vec();
        let pointers = executable.pointers_in(start + from..start + to);
        for &(address, _) in pointers {
            // Some linkers leave the target's address where the loader will write it.
            let offset = (address - start - from) as usize;
            value
                .iter_mut()
                .skip(offset)
                .take(POINTER_BYTES as usize)
                .for_each(|it| *it = 0);
        }
        for &(_, target) in pointers {
            value.extend_from_slice(match target {
                Target::Import(name, _) => name.as_bytes(),
                Target::Address(address) => match build.function_at(address) {
                    Some(function) => build.name(function).as_bytes(),
                    None => without_padding(build.plain_bytes_at(address)),
                },
            });
        }
        value.truncate(without_padding(&value).len());
        values.push((demangled(symbol.name), value));
    }
    values
}

/// Returns whether a function refers to one of the [`OUTSIDE_CODE_IMPORTS`].
fn calls_outside_code(executable: &Executable<'_>, function: usize) -> bool {
    let is_outside = |name: &str| OUTSIDE_CODE_IMPORTS.iter().any(|it| name.starts_with(it));
    let symbol = &executable.functions[function];
    let mut code = Instructions::new(executable.bytes(symbol.range.clone()), symbol.range.start);
    code.any(|instruction| {
        let Some(target) = instruction.reference.map(|it| it.target) else {
            return false;
        };
        let slot = match symbol_at(&executable.functions, target) {
            // The C library's functions are in the executable if it is linked statically.
            Some(callee) => return callee != function && OUTSIDE_CODE_IMPORTS.contains(&executable.functions[callee].name),
            None if executable.pointer_at(target).is_some() => Some(target),
            None => slot_of_stub(executable, target),
        };
        matches!(slot.and_then(|it| executable.pointer_at(it)), Some(Target::Import(name, _)) if is_outside(name))
    })
}
