//! Describes a Unix machine: its operating system, processor, frequency governor and clock.

use super::sys;
use crate::process::platform::machine::Machine;
use std::fs;
use std::process::Command;

/// Describes the machine that this process runs on.
pub(crate) fn machine() -> Machine {
    let names = sys::uname();
    let governor = read_trimmed("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor");
    let source = read_trimmed("/sys/devices/system/clocksource/clocksource0/current_clocksource");
    Machine {
        os: format!("{} {}", names.system, names.release),
        hostname: Some(names.host),
        cpu: cpu_model(names.architecture),
        frequency_policy: Some(governor.unwrap_or_else(|| "unmanaged".to_owned())),
        clock: match source {
            Some(source) => format!("monotonic ({source})"),
            None => "monotonic".to_owned(),
        },
    }
}

/// The text of a file without the white space around it, or `None` if it is unreadable or blank.
fn read_trimmed(path: &str) -> Option<String> {
    trimmed(&fs::read_to_string(path).ok()?)
}

fn trimmed(text: &str) -> Option<String> {
    let text = text.trim();
    (!text.is_empty()).then(|| text.to_owned())
}

/// The processor's model, from `/proc/cpuinfo` or else from `sysctl`. If that file exists but names
/// no model, the result is `architecture`.
fn cpu_model(architecture: String) -> Option<String> {
    if let Some(cpuinfo) = read_trimmed("/proc/cpuinfo") {
        return Some(model_in_cpuinfo(&cpuinfo).unwrap_or(architecture));
    }
    // The folder of `sysctl` is often missing from the `PATH` of a scheduled job or a build sandbox.
    let (program, key) = if cfg!(target_os = "macos") {
        ("/usr/sbin/sysctl", "machdep.cpu.brand_string")
    } else {
        ("sysctl", "hw.model")
    };
    let output = Command::new(program).arg("-n").arg(key).output().ok()?;
    trimmed(&String::from_utf8_lossy(&output.stdout))
}

/// Finds the processor's model in the text of `/proc/cpuinfo`, whose keys differ by architecture.
fn model_in_cpuinfo(cpuinfo: &str) -> Option<String> {
    for key in ["model name", "cpu", "uarch"] {
        if let Some(model) = field(cpuinfo, key) {
            return Some(model.to_owned());
        }
    }
    // Arm processors are identified only by numbers.
    let implementer = field(cpuinfo, "CPU implementer")?;
    let part = field(cpuinfo, "CPU part")?;
    Some(format!("implementer {implementer}, part {part}"))
}

/// The value on the first `key: value` line that has this key.
fn field<'t>(cpuinfo: &'t str, key: &str) -> Option<&'t str> {
    cpuinfo.lines().find_map(|line| {
        let (name, value) = line.split_once(':')?;
        (name.trim() == key).then(|| value.trim())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_model_is_found_on_x86_and_arm() {
        assert_eq!(
            model_in_cpuinfo("cpu family\t: 25\nmodel\t\t: 1\nmodel name\t: Fast 9\n").unwrap(),
            "Fast 9"
        );
        assert_eq!(
            model_in_cpuinfo("CPU implementer\t: 0x41\nCPU part\t: 0xd0c\n").unwrap(),
            "implementer 0x41, part 0xd0c"
        );
    }

    #[test]
    fn the_operating_system_is_named_as_uname_names_it() {
        let output = Command::new("uname").arg("-sr").output().unwrap();
        assert_eq!(machine().os, String::from_utf8_lossy(&output.stdout).trim());
    }
}
