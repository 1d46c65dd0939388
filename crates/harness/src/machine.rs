//! What this machine has, in terms that identify no host or user.

use std::{fmt, fs};

use filterbench_filters::VectorLevel;
use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, Process, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::vocabulary::bytes;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Machine {
    pub cpu: String,
    pub cores: usize,
    pub caches: Vec<Cache>,
    pub vector_level: String,
    /// Linux's setting for transparent huge pages; tables get them under `always` and `madvise`.
    pub huge_pages: String,
    pub os: String,
    pub architecture: String,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Cache {
    pub level: u32,
    pub bytes: u64,
}

impl Machine {
    pub fn this() -> Self {
        let cpu = System::new().ok().and_then(|mut system| {
            system.refresh_cpu_list(CpuRefreshKind::nothing());
            Some(system.cpus().first()?.brand().trim().to_owned())
        });
        let setting = fs::read_to_string("/sys/kernel/mm/transparent_hugepage/enabled");
        Self {
            cpu: cpu.unwrap_or_else(|| "unknown".into()),
            cores: cores(),
            caches: (0..8).filter_map(data_cache).collect(),
            vector_level: VectorLevel::current().name().into(),
            huge_pages: setting
                .unwrap_or_default()
                .split(['[', ']'])
                .nth(1)
                .unwrap_or("unavailable")
                .into(),
            os: std::env::consts::OS.into(),
            architecture: std::env::consts::ARCH.into(),
        }
    }

    /// Can the two machines' timings be pooled? Core counts are ignored, as they vary with a job's limits.
    pub fn times_like(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

/// Shows everything but the number of cores.
impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cpu, os, architecture, vector_level, huge_pages, .. } = self;
        write!(f, "{cpu}")?;
        self.caches
            .iter()
            .try_for_each(|cache| write!(f, ", L{} {}", cache.level, bytes(cache.bytes)))?;
        write!(f, "; {os} on {architecture}; vector level {vector_level}; huge pages: {huge_pages}")
    }
}

fn data_cache(index: u32) -> Option<Cache> {
    let read = |name| {
        fs::read_to_string(format!("/sys/devices/system/cpu/cpu0/cache/index{index}/{name}")).ok()
    };
    let kibibytes: u64 = read("size")?.trim().strip_suffix('K')?.parse().ok()?;
    let cache = Cache { level: read("level")?.trim().parse().ok()?, bytes: kibibytes << 10 };
    (read("type")?.trim() != "Instruction").then_some(cache)
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The bytes that this process could still get, within the limit of its container or job.
pub fn available_memory() -> u64 {
    let Ok(mut system) = System::new() else { return u64::MAX };
    system.refresh_memory();
    let limits = [system.cgroup_limits(), this_process(Process::cgroup_limits).flatten()];
    let room =
        limits.into_iter().flatten().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    room.fold(system.available_memory(), u64::min)
}

/// The bytes that this process has in RAM.
pub fn resident_memory() -> Option<u64> {
    this_process(Process::memory)
}

fn this_process<T>(read: impl FnOnce(&Process) -> T) -> Option<T> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    let memory = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory);
    system.process(pid).map(read)
}
