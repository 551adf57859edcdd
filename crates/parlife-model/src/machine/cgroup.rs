//! The memory that Linux's control groups leave to this process.
//!
//! Any group above the process may have a limit, and everything below that group counts towards
//! it. Under a batch system the limit is often the job's, and its other steps are siblings.

use std::fs;
use std::path::{Path, PathBuf};

/// What differs between the two versions of cgroups.
struct Version {
    file_system: &'static str,
    /// The name of the memory hierarchy. Version 2 has only one, with no name.
    controller: Option<&'static str>,
    limit_file: &'static str,
    /// The rows of `memory.stat` that add up to what a group and all below it use. Cached files
    /// are left out, because they make way.
    uses: &'static [&'static str],
}

const VERSION_1: Version = Version {
    file_system: "cgroup",
    controller: Some("memory"),
    limit_file: "memory.limit_in_bytes",
    uses: &["total_rss", "total_shmem"],
};

const VERSION_2: Version = Version {
    file_system: "cgroup2",
    controller: None,
    limit_file: "memory.max",
    uses: &[
        "anon",
        "shmem",
        "kernel_stack",
        "pagetables",
        "slab_unreclaimable",
        "sock",
    ],
};

/// Version 1 shows a number above this where there is no limit. Version 2 shows `max`.
const NO_LIMIT: u64 = 1 << 62;

/// The least that any of this process's groups has left, if one has a limit. `root` is `/`.
pub(super) fn headroom(root: &Path) -> Option<u64> {
    let groups = read(&root.join("proc/self/cgroup"))?;
    // A system that has both versions leaves memory to the first.
    let (version, group) = [VERSION_1, VERSION_2].into_iter().find_map(|version| {
        let group = version.own_group(&groups)?;
        Some((version, group))
    })?;
    let mounts = read(&root.join("proc/self/mountinfo"))?;
    let (mount_point, group) = mounts
        .lines()
        .rev()
        .find_map(|mount| version.locate(group, mount))?;
    let top = root.join(mount_point.strip_prefix("/").ok()?);
    group
        .ancestors()
        .filter_map(|group| version.headroom_of(&top.join(group)))
        .min()
}

impl Version {
    /// The process's group, from lines of the form `number:controllers:path`.
    fn own_group<'a>(&self, groups: &'a str) -> Option<&'a Path> {
        groups.lines().find_map(|line| {
            let (_, rest) = line.split_once(':')?;
            let (controllers, path) = rest.split_once(':')?;
            lists(controllers, self.controller.unwrap_or("")).then_some(Path::new(path))
        })
    }

    /// If a line of `mountinfo` shows `group`: its mount point, and the group's path from there.
    /// A container's mount starts at its own group, and hides those above.
    fn locate<'a>(&self, group: &'a Path, mount: &str) -> Option<(PathBuf, &'a Path)> {
        let (paths, kind) = mount.split_once(" - ")?;
        let mut kind = kind.split(' ');
        let file_system = kind.next()?;
        let options = kind.nth(1)?;
        let has_memory = self.controller.is_none_or(|name| lists(options, name));
        if file_system != self.file_system || !has_memory {
            return None;
        }
        let mut paths = paths.split(' ').skip(3).map(unescape);
        let first_group = paths.next()?;
        let mount_point = paths.next()?;
        Some((mount_point, group.strip_prefix(first_group).ok()?))
    }

    fn headroom_of(&self, folder: &Path) -> Option<u64> {
        let limit: u64 = read(&folder.join(self.limit_file))?.trim().parse().ok()?;
        if limit > NO_LIMIT {
            return None;
        }
        let statistics = read(&folder.join("memory.stat")).unwrap_or_default();
        let used = statistics
            .lines()
            .filter_map(|line| line.split_once(' '))
            .filter(|(name, _)| self.uses.contains(name))
            .filter_map(|(_, bytes)| bytes.parse::<u64>().ok())
            .sum();
        Some(limit.saturating_sub(used))
    }
}

/// Another mount's name need not be UTF-8.
fn read(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned())
}

fn lists(names: &str, name: &str) -> bool {
    names.split(',').any(|listed| listed == name)
}

/// `mountinfo` gives spaces and backslashes in octal.
fn unescape(path: &str) -> PathBuf {
    path.replace(r"\040", " ").replace(r"\134", r"\").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    const MOUNT_1: &str = "35 25 0:30 / /cg/memory rw,nosuid shared:16 - cgroup cgroup rw,memory";
    const MOUNT_2: &str = "29 25 0:26 / /cg/unified rw shared:4 - cgroup2 cgroup2 rw,nsdelegate";
    const OTHER_MOUNTS: &str = "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n\
        36 25 0:31 / /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct";

    /// The headroom in a mock file system, with these groups and mounts for the process.
    fn headroom_in(groups: &str, mounts: &[&str], files: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        let mounts = mounts.join("\n");
        let about_process = [
            ("proc/self/cgroup", groups),
            ("proc/self/mountinfo", mounts.as_str()),
        ];
        for (name, text) in about_process.iter().chain(files) {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        headroom(root.path())
    }

    #[test]
    fn siblings_count_towards_a_parents_limit_in_version_2() {
        let left = |own_limit| {
            let files = [
                ("cg/unified/job/memory.max", "1000\n"),
                (
                    "cg/unified/job/memory.stat",
                    "anon 600\nfile 350\nshmem 50\nanon_thp 512\n",
                ),
                ("cg/unified/job/step/memory.max", own_limit),
                ("cg/unified/job/step/memory.stat", "anon 10\nfile 300\n"),
            ];
            headroom_in("0::/job/step\n", &[MOUNT_2, OTHER_MOUNTS], &files)
        };
        assert_eq!(left("max\n"), Some(350));
        assert_eq!(left("500\n"), Some(350));
        assert_eq!(left("200\n"), Some(190));
        assert_eq!(left("5\n"), Some(0));
    }

    #[test]
    fn siblings_count_towards_a_parents_limit_in_version_1() {
        let files = [
            ("cg/memory/memory.limit_in_bytes", "9223372036854771712\n"),
            ("cg/memory/job/memory.limit_in_bytes", "1000\n"),
            (
                "cg/memory/job/memory.stat",
                "rss 0\ntotal_cache 350\ntotal_rss 600\ntotal_shmem 50\n",
            ),
            (
                "cg/memory/job/step/memory.limit_in_bytes",
                "9223372036854771712\n",
            ),
            ("cg/memory/job/step/memory.stat", "rss 10\ntotal_rss 10\n"),
        ];
        let mounts = [MOUNT_2, MOUNT_1, OTHER_MOUNTS];
        let groups = "5:cpu,cpuacct:/\n4:memory:/job/step\n0::/\n";
        assert_eq!(headroom_in(groups, &mounts, &files), Some(350));
        assert_eq!(headroom_in("4:memory:/\n", &mounts, &files), None);
    }

    #[test]
    fn a_containers_mount_starts_at_its_own_group() {
        let mount = r"35 25 0:30 /a\134x2db/my\040box /cg ro - cgroup cgroup rw,memory";
        let files = [
            ("memory.limit_in_bytes", "1\n"),
            ("cg/memory.limit_in_bytes", "1000\n"),
            ("cg/memory.stat", "total_rss 600\n"),
        ];
        let groups = r"4:memory:/a\x2db/my box";
        assert_eq!(headroom_in(groups, &[mount], &files), Some(400));
    }

    #[test]
    fn with_no_cgroups_there_is_no_limit() {
        assert_eq!(headroom_in("", &[OTHER_MOUNTS], &[]), None);
        assert_eq!(headroom_in("0::/job\n", &[MOUNT_2], &[]), None);
    }
}
