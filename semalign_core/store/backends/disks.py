"""Tell a disk of this machine from a network file system."""

import re
import subprocess
import sys
from pathlib import Path

_LINUX_MOUNTS = Path("/proc/self/mounts")
_LOCAL_TYPES = {
    *("bcachefs", "btrfs", "ecryptfs", "exfat", "ext2", "ext3", "ext4", "f2fs", "fuseblk", "jfs", "ntfs", "ntfs3"),
    *("overlay", "ramfs", "reiserfs", "rootfs", "tmpfs", "vfat", "xfs", "zfs"),
}


def is_local(path: Path) -> bool:
    """Return whether a file is known to be on a disk of this machine. An unknown file system is not."""
    path = path.resolve()
    if sys.platform == "win32":
        return not path.drive.startswith("\\\\")  # resolving turns a mapped drive into its server's name
    try:
        mounts = _linux_mounts() if sys.platform == "linux" else _bsd_mounts()
    except (OSError, subprocess.SubprocessError):
        return False
    return next((mounts[folder] for folder in (path, *path.parents) if folder in mounts), False)


def _linux_mounts() -> dict[Path, bool]:
    lines = map(str.split, _LINUX_MOUNTS.read_text("utf-8", "surrogateescape").splitlines())
    return {Path(_unescaped(folder)): kind in _LOCAL_TYPES for _, folder, kind, *_ in lines}


def _unescaped(folder: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), folder)


def _bsd_mounts() -> dict[Path, bool]:
    """Read lines such as `/dev/disk3s1 on /Volumes/Lab (apfs, local, journaled)`."""
    listed = subprocess.run(["/sbin/mount"], capture_output=True, check=True, timeout=10).stdout
    found = re.findall(r" on (/.*) \((.*)\)$", listed.decode(errors="surrogateescape"), re.MULTILINE)
    # macOS shows what is mounted in its data volume at the root too.
    return {Path("/", at.removeprefix("/System/Volumes/Data")): "local" in flags.split(", ") for at, flags in found}
