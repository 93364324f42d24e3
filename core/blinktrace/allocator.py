"""Keeps freed memory in the process. glibc hands each large tensor back to the kernel, and faulting it in again
costs a fifth of a small network's time."""

import ctypes
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # from malloc.h


def keep_freed_memory(megabytes: int) -> None:
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_TRIM_THRESHOLD, megabytes * 2**20)
        mallopt(_MMAP_THRESHOLD, megabytes * 2**19)
