"""emulate.py SYSROOT PROGRAM...: runs an aarch64 program, and those that it starts, under qemu.

qemu-user alone leaves a program's children to the kernel, which runs them only if binfmt_misc is
set up. PRoot watches every exec instead, and needs no privileges.
"""

import errno
import os
import sys

import seccomp

# PRoot 5.1 keeps the working folder to itself, and does not apply it to the paths of these newer
# calls. Where they are missing, glibc uses the older ones.
UNKNOWN_TO_PROOT = ("faccessat2", "statx", "renameat2", "clone3")

sysroot, *command = sys.argv[1:]
calls = seccomp.SyscallFilter(seccomp.ALLOW)
# PRoot cancels a call by giving it a number that belongs to no architecture.
calls.set_attr(seccomp.Attr.ACT_BADARCH, seccomp.ALLOW)
for name in UNKNOWN_TO_PROOT:
    calls.add_rule(seccomp.ERRNO(errno.ENOSYS), name)
calls.load()
# PRoot would bring this back for the children of a test that unsets it. The sysroot has one loader.
os.environ.pop("LD_LIBRARY_PATH", None)
os.execvp("proot", ["proot", "-q", f"qemu-aarch64 -L {sysroot}", *command])
