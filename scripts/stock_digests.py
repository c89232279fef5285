"""Writes the digests by which trainlint knows a framework's stock files.

Usage: python scripts/stock_digests.py [--releases NAME==VERSION ...] [--clones FOLDER[@REVISION,...] ...]

It adds to the table every Python file and notebook in the wheel of each release, and every version of them
in the history of each clone. Without revisions, that is the history of all its branches and tags, so give
revisions for a clone that has commits of its own. Nothing in them is run.
"""

import argparse
import hashlib
import subprocess
import sys
import tempfile
import zipfile
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from wheels import ANY_WHEEL, pip

TABLE = Path(__file__).resolve().parents[1] / "analysis/src/frameworks/stock/digests.bin"
DIGEST_BYTES = 5
SUFFIXES = (".py", ".ipynb")

# A file's path from the root of its project, and its contents.
File = tuple[str, bytes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--releases", nargs="+", default=[], metavar="NAME==VERSION")
    parser.add_argument("--clones", nargs="+", default=[], metavar="FOLDER[@REVISION,...]")
    parser.add_argument("--table", type=Path, default=TABLE)
    options = parser.parse_args()

    old = options.table.read_bytes() if options.table.exists() else b""
    table = {old[start : start + DIGEST_BYTES] for start in range(0, len(old), DIGEST_BYTES)}
    sources = [(clone, files_in_history(clone)) for clone in options.clones]
    sources += [(pin, files_in_release(pin)) for pin in options.releases]
    for name, files in sources:
        before = len(table)
        table.update(digest(path, contents) for path, contents in files)
        print(f"{len(table) - before:7} new digests from {name}", flush=True)
    options.table.write_bytes(b"".join(sorted(table)))
    print(f"{len(table):7} in all")


def digest(path: str, contents: bytes) -> bytes:
    """Must equal `digest` in analysis/src/frameworks/stock/mod.rs, which explains it."""
    lines = filter(None, map(bytes.rstrip, contents.removeprefix(BOM_UTF8).splitlines()))
    name = PurePosixPath(path).name.encode()
    return hashlib.sha256(b"\n".join([name, *lines])).digest()[:DIGEST_BYTES]


def files_in_history(clone: str) -> Iterator[File]:
    folder, _, revisions = clone.partition("@")
    git = ["git", "-C", folder]
    # `-c` adds what a merge itself wrote. A moved file is listed under each of its paths.
    log = [*git, "log", "--format=", "--raw", "-z", "-c", "--root", "--no-abbrev", "--no-renames"]
    starts = revisions.split(",") if revisions else ["--branches", "--remotes", "--tags"]
    fields = subprocess.check_output([*log, *starts, "--"]).decode(errors="replace").split("\0")
    changes = [(change.split()[-2], fields[at + 1]) for at, change in enumerate(fields) if change[:1] == ":"]
    wanted = dict.fromkeys((blob, path) for blob, path in changes if path.endswith(SUFFIXES))
    batch = [*git, "cat-file", "--batch"]
    with subprocess.Popen(batch, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as cat:
        assert cat.stdin and cat.stdout
        for blob, path in wanted:
            cat.stdin.write(f"{blob}\n".encode())
            cat.stdin.flush()
            # The blob of a deletion is "missing".
            if (size := cat.stdout.readline().split()[-1]).isdigit():
                yield path, cat.stdout.read(int(size) + 1)[:-1]


def files_in_release(pin: str) -> Iterator[File]:
    with tempfile.TemporaryDirectory() as folder:
        pip(Path(sys.executable), "download", "--no-deps", *ANY_WHEEL, "--dest", folder, pin)
        with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            yield from ((name, wheel.read(name)) for name in wheel.namelist() if name.endswith(SUFFIXES))


if __name__ == "__main__":
    main()
