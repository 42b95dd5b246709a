//! How much memory this process may use.

use std::fs::read_to_string;
use std::path::Path;

/// Assumed where the system does not say, as on anything but Linux.
const ASSUMED_MEMORY: u64 = 8 << 30;

/// The least of the machine's memory and the limits of the control groups around the process.
pub fn memory_limit() -> u64 {
    let groups = read_to_string("/proc/self/cgroup").unwrap_or_default();
    let limits = group_limits(Path::new("/sys/fs/cgroup"), &groups);
    let physical = reported_bytes("/proc/meminfo", "MemTotal:");
    limits.into_iter().chain(physical).min().unwrap_or(ASSUMED_MEMORY)
}

/// A line such as `MemTotal: 1024 kB` in one of Linux's reports.
pub fn reported_bytes(report: &str, label: &str) -> Option<u64> {
    let report = read_to_string(report).ok()?;
    let size = report.lines().find_map(|line| line.strip_prefix(label))?;
    Some(size.trim().strip_suffix(" kB")?.parse::<u64>().ok()? * 1024)
}

/// `groups` has a line `number:controllers:path` for each hierarchy. A parent's limit binds too.
fn group_limits(mount: &Path, groups: &str) -> Vec<u64> {
    let mut limits = Vec::new();
    for line in groups.lines() {
        let (root, file, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => (mount.to_owned(), "memory.max", group),
            [_, "memory", group] => (mount.join("memory"), "memory.limit_in_bytes", group),
            _ => continue,
        };
        limits.extend(Path::new(group.trim_start_matches('/')).ancestors().filter_map(|folder| {
            read_to_string(root.join(folder).join(file)).ok()?.trim().parse::<u64>().ok()
        }));
    }
    limits
}

#[cfg(test)]
mod tests {
    use std::fs::{create_dir_all, write};

    use super::*;

    #[test]
    fn limits_are_found_in_parents_and_in_both_versions() {
        let mount = tempfile::tempdir().unwrap();
        let mount = mount.path();
        create_dir_all(mount.join("pod/app")).unwrap();
        create_dir_all(mount.join("memory")).unwrap();
        write(mount.join("pod/app/memory.max"), "max\n").unwrap();
        write(mount.join("pod/memory.max"), "512\n").unwrap();
        write(mount.join("memory/memory.limit_in_bytes"), "256\n").unwrap();
        assert_eq!(group_limits(mount, "0::/pod/app\n"), [512]);
        assert_eq!(group_limits(mount, "4:memory:/docker/abc\n3:cpu:/\n"), [256]);
    }
}
