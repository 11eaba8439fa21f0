"""Runs clang-tidy over every file of a build, and remembers the files that passed.

A file is checked again when it, a header that it includes, its flags, the checks or clang-tidy change.
"""

import fnmatch
import functools
import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "drudge" / "tidy"


@functools.cache
def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def inputs_by_object(build: Path) -> dict[str, list[str]]:
    listing = subprocess.check_output(["ninja", "-C", build, "-t", "deps"], text=True)
    blocks = (block.splitlines() for block in listing.split("\n\n") if block.strip())
    return {lines[0].split(":")[0]: [line.strip() for line in lines[1:]] for lines in blocks}


def precompile(tidy: str, folder: str) -> list[str]:
    """Parses the outside headers once for all files, and returns the flags that use the result."""
    program = Path(shutil.which(tidy) or tidy).resolve()
    header = f"{folder}/precompiled.pch"
    # conda-forge's clang would look for a standard library of its own.
    flags = ["--no-default-config", "--sysroot=/", "--gcc-toolchain=/usr", "-std=c++20", "-fPIC", "-pthread"]
    source = ["-fpch-instantiate-templates", "-x", "c++-header", str(ROOT / "core" / "precompiled.hpp")]
    subprocess.run([str(program.with_name("clang")), *flags, *source, "-o", header], check=True)
    return [*flags, "-include-pch", header]


def main(tidy: str, build: Path, folder: str) -> int:
    tool = subprocess.check_output([tidy, "--version"], text=True).split("Host")[0]
    inputs = inputs_by_object(build)
    precompiled = precompile(tidy, folder)

    def passes(entry: dict[str, str]) -> bool:
        facts = [tool, digest(ROOT / ".clang-tidy"), entry["command"].replace(str(ROOT), "")]
        facts += [digest(build / name) for name in inputs[entry["output"]] if not name.endswith(".gch")]
        mark = CACHE / hashlib.sha256("\n".join(facts).encode()).hexdigest()
        if not mark.exists():
            words = shlex.split(entry["command"])
            flags = [word for word in words if word.startswith(("-I", "-isystem", "-D", "-W"))]
            command = [tidy, "--quiet", entry["file"], "--", *flags, *precompiled]
            result = subprocess.run(command, capture_output=True, text=True, cwd=build)
            if result.returncode != 0:
                print(result.stdout + result.stderr, flush=True)
                return False
            mark.touch()
        return True

    CACHE.mkdir(parents=True, exist_ok=True)
    entries = json.loads((build / "compile_commands.json").read_text())
    # The others are generated in the build directory.
    sources = [entry for entry in entries if fnmatch.fnmatch(entry["file"], "../*.cpp")]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(passes, sources))
    print(f"clang-tidy: {results.count(True)} of {len(results)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(sys.argv[1], Path(sys.argv[2]).resolve(), scratch))
