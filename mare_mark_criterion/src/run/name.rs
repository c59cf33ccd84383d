//! A benchmark's name, and how a worker that has seen only the declarations so far knows its own.

use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};
use std::fmt;

/// The parts of `GROUP/FUNCTION/PARAMETER`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Name {
    pub group: String,
    pub function: Option<String>,
    pub parameter: Option<String>,
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.group)?;
        self.function
            .iter()
            .chain(&self.parameter)
            .try_for_each(|part| write!(f, "/{part}"))
    }
}

impl Name {
    pub fn implementation(&self) -> &str {
        self.function.as_deref().unwrap_or(&self.group)
    }

    pub fn scale(&self) -> &str {
        self.parameter.as_deref().unwrap_or("")
    }

    /// The id of its case where its function stands apart from the group. Otherwise that is the group's name.
    pub fn own_case(&self) -> String {
        Self {
            parameter: None,
            ..self.clone()
        }
        .to_string()
    }

    /// Whether it is what a supervisor means by a case, an implementation and a scale.
    pub fn answers_to(&self, [case, implementation, scale]: [&str; 3]) -> bool {
        (implementation, scale) == (self.implementation(), self.scale())
            && (case == self.group || case == self.own_case())
    }

    fn addresses(&self) -> [[String; 3]; 2] {
        [self.group.clone(), self.own_case()]
            .map(|case| [case, self.implementation().into(), self.scale().into()])
    }
}

/// The names that a process has declared.
#[derive(Default)]
pub(super) struct Names {
    /// Each with the last number that it was given when it came again.
    whole: HashMap<String, usize>,
    addresses: HashSet<[String; 3]>,
}

impl Names {
    /// Takes `name`. One that could be mistaken for an earlier one gains ` #2`, ` #3` and so on.
    pub fn claim(&mut self, name: &mut Name) {
        let asked = name.clone();
        while self.whole.contains_key(&name.to_string())
            || name
                .addresses()
                .iter()
                .any(|address| self.addresses.contains(address))
        {
            let number = self.whole.entry(asked.to_string()).or_insert(1);
            *number += 1;
            name.clone_from(&asked);
            let last = name
                .parameter
                .as_mut()
                .or(name.function.as_mut())
                .unwrap_or(&mut name.group);
            *last += &format!(" #{number}");
        }
        self.whole.insert(name.to_string(), 1);
        self.addresses.extend(name.addresses());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_would_be_confused_are_numbered() {
        let mut names = Names::default();
        let mut claim = |group: &str, function: Option<&str>| {
            let mut name = Name {
                group: group.into(),
                function: function.map(Into::into),
                parameter: None,
            };
            names.claim(&mut name);
            name.to_string()
        };
        assert_eq!(
            [
                claim("a", Some("b")),
                claim("a", Some("b")),
                claim("a/b", None)
            ],
            ["a/b", "a/b #2", "a/b #3"]
        );
        // Both would be the implementation `c` of the case `c`.
        assert_eq!([claim("c", None), claim("c", Some("c"))], ["c", "c/c #2"]);
    }
}
