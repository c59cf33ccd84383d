//! What a Unix system says of its processors, and keeping a worker on one of them.

use super::Machine;
use std::{fs, io};

fn read(path: &str) -> Option<String> {
    Some(fs::read_to_string(path).ok()?.trim().to_owned()).filter(|text| !text.is_empty())
}

pub(crate) fn machine() -> Machine {
    let system = rustix::system::uname();
    let [name, release, host, architecture] = [
        system.sysname(),
        system.release(),
        system.nodename(),
        system.machine(),
    ]
    .map(|text| text.to_string_lossy());
    let governor = read("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor");
    let source = read("/sys/devices/system/clocksource/clocksource0/current_clocksource");
    Machine {
        os: format!("{name} {release}"),
        hostname: Some(host.into_owned()),
        cpu: cpu(&architecture),
        frequency_policy: Some(governor.unwrap_or_else(|| "unmanaged".to_owned())),
        clock: source.map_or_else(
            || "monotonic".to_owned(),
            |source| format!("monotonic ({source})"),
        ),
    }
}

fn cpu(architecture: &str) -> Option<String> {
    if let Some(info) = read("/proc/cpuinfo") {
        return Some(model_in(&info).unwrap_or_else(|| architecture.to_owned()));
    }
    let key = if cfg!(target_os = "macos") {
        "machdep.cpu.brand_string"
    } else {
        "hw.model"
    };
    let output = std::process::Command::new("sysctl")
        .args(["-n", key])
        .output()
        .ok()?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
        .filter(|model| !model.is_empty())
}

/// The processor's model in the text of `/proc/cpuinfo`, whose keys differ by architecture.
fn model_in(info: &str) -> Option<String> {
    let field = |key: &str| {
        let mut fields = info.lines().filter_map(|line| line.split_once(':'));
        fields
            .find(|(name, _)| name.trim() == key)
            .map(|(_, value)| value.trim().to_owned())
    };
    let numbered = || {
        Some(format!(
            "implementer {}, part {}",
            field("CPU implementer")?,
            field("CPU part")?
        ))
    };
    ["model name", "cpu", "uarch"]
        .into_iter()
        .find_map(field)
        .or_else(numbered)
}

#[cfg(any(target_os = "linux", target_os = "android"))]
mod affinity {
    use super::io;
    use rustix::process::Pid;
    use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

    /// The cores that a worker can be kept on.
    pub(crate) fn cores() -> io::Result<Vec<usize>> {
        let allowed = sched_getaffinity(None)?;
        Ok((0..CpuSet::MAX_CPU)
            .filter(|&core| allowed.is_set(core))
            .collect())
    }

    /// Keeps a process on one of [`cores`].
    pub(crate) fn pin(process: u32, core: usize) -> io::Result<()> {
        let mut only = CpuSet::new();
        only.set(core);
        Ok(sched_setaffinity(
            i32::try_from(process).ok().and_then(Pid::from_raw),
            &only,
        )?)
    }
}

#[cfg(not(any(target_os = "linux", target_os = "android")))]
mod affinity {
    use super::io;

    pub(crate) fn cores() -> io::Result<Vec<usize>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(crate) fn pin(_process: u32, _core: usize) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

pub(crate) use affinity::{cores, pin};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_model_is_found_on_x86_and_arm() {
        assert_eq!(
            model_in("cpu family\t: 25\nmodel\t\t: 1\nmodel name\t: Fast 9\n").unwrap(),
            "Fast 9"
        );
        assert_eq!(
            model_in("CPU implementer\t: 0x41\nCPU part\t: 0xd0c\n").unwrap(),
            "implementer 0x41, part 0xd0c"
        );
    }
}
