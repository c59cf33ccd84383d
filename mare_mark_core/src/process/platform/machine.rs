//! The description of the machine that each platform fills in.

/// What the operating system reports about the machine. A field that is `None` is unknown.
pub(crate) struct Machine {
    pub os: String,
    pub hostname: Option<String>,
    /// The processor's model.
    pub cpu: Option<String>,
    /// The policy that sets the processor's frequency, such as a Linux governor.
    pub frequency_policy: Option<String>,
    /// The clock that times are read from.
    pub clock: String,
}
