"""The image's first step: `entrypoint.py USER FOLDER COMMAND…` runs the command as a plain user.

Docker sets a volume's owner only while it is empty, so one that another image has used may belong
to root. This step starts as root, hands the folder to the user, and then gives up root for good.
It is Python and not shell so that a checkout with Windows line ends still starts.
"""

import os
import pwd
import sys
from pathlib import Path


def hand_over(folder: Path, user: pwd.struct_passwd) -> None:
    """Gives the user the folder and its files. Links and subfolders stay as they are."""
    files = [path for path in folder.iterdir() if path.is_file() and not path.is_symlink()]
    for path in (folder, *files):
        if path.stat().st_uid == user.pw_uid:
            continue
        try:
            os.chown(path, user.pw_uid, user.pw_gid, follow_symlinks=False)
        except OSError as error:  # A read-only mount, which the service may have no need to write.
            print(f"Warning: {path} keeps its owner ({error.strerror})", file=sys.stderr)


def become(user: pwd.struct_passwd) -> None:
    os.setgroups([])
    os.setgid(user.pw_gid)
    os.setuid(user.pw_uid)
    os.environ["HOME"] = user.pw_dir  # libpq refuses to connect if it may not look there.


def main(user_name: str, folder: str, *command: str) -> None:
    if os.geteuid() == 0:  # Not so under `docker run --user`.
        user = pwd.getpwnam(user_name)
        hand_over(Path(folder), user)
        become(user)
    os.execvp(command[0], command)


if __name__ == "__main__":
    main(*sys.argv[1:])
