//! Observes, stops and continues the threads that a worker has besides its main thread.

use super::children::{children_of, own_children};
use crate::process::platform::unix::sys;
use std::fs::{self, File};
use std::io::Read;
use std::time::Duration;

/// The threads in a worker's process group, apart from the worker's main thread.
pub(crate) struct BackgroundThreads {
    group: u32,
    /// The folder in `/proc` of each thread that existed when this value was made.
    folders: Vec<String>,
}

impl BackgroundThreads {
    /// Lists the background threads of the process `worker`, which leads its group. Returns `None`
    /// if it has none.
    pub fn of(worker: u32) -> Option<Self> {
        // A process in the group whose parent has ended is now a child of this process.
        let mut processes = own_children().unwrap_or_default();
        processes.retain(|&process| process != worker);
        processes.push(worker);
        let mut folders = Vec::new();
        while let Some(process) = processes.pop() {
            if sys::process_group_of(process).ok() != Some(worker) {
                continue;
            }
            let Ok(threads) = fs::read_dir(format!("/proc/{process}/task")) else {
                continue;
            };
            for thread in threads.flatten() {
                let id = thread.file_name();
                let id = id.to_string_lossy();
                let folder = format!("/proc/{process}/task/{id}");
                processes.append(&mut children_of(&folder).unwrap_or_default());
                if id.parse() != Ok(worker) {
                    folders.push(folder);
                }
            }
        }
        let group = worker;
        (!folders.is_empty()).then_some(Self { group, folders })
    }

    /// How many of the threads are on a core or waiting for one.
    pub fn running_count(&self) -> usize {
        self.count_in_states(&['R'])
    }

    /// Whether no thread is running, and none is in a sleep from which it could wake and run.
    pub fn are_stopped(&self) -> bool {
        self.count_in_states(&['R', 'S']) == 0
    }

    /// The processor time that the threads have used. It can lag by some milliseconds for a thread
    /// that is on a core, and it leaves out the threads that have ended.
    pub fn cpu_time(&self) -> Duration {
        let mut total = Duration::ZERO;
        for folder in &self.folders {
            let text = read_start(folder, "schedstat");
            let ns = text.split(' ').next().and_then(|ns| ns.parse().ok());
            total += Duration::from_nanos(ns.unwrap_or(0));
        }
        total
    }

    /// Asks the system to stop the whole group, including the worker's main thread.
    pub fn stop(&self) {
        // This fails if the group is empty. The next request then finds that the worker has died.
        let _ = sys::signal_process_group(self.group, libc::SIGSTOP);
    }

    /// Lets the whole group continue after [`stop`](Self::stop).
    pub fn resume(&self) {
        let _ = sys::signal_process_group(self.group, libc::SIGCONT);
    }

    fn count_in_states(&self, states: &[char]) -> usize {
        let mut count = 0;
        for folder in &self.folders {
            // The state follows the thread's name, which is in parentheses and may contain them.
            let text = read_start(folder, "stat");
            let after_name = text.rsplit_once(") ").map_or("", |(_, rest)| rest);
            count += usize::from(after_name.starts_with(states));
        }
        count
    }
}

/// Returns the first fields of one of a thread's files, or nothing if the thread has ended.
fn read_start(folder: &str, name: &str) -> String {
    let mut bytes = [0; 64];
    let length = File::open(format!("{folder}/{name}")).and_then(|mut file| file.read(&mut bytes));
    String::from_utf8_lossy(&bytes[..length.unwrap_or(0)]).into_owned()
}
