"""Packs a build of haul as a conda package, and that with its libraries as an archive.

Usage: package.py BUILD OUTPUT. Start it with ./dev package.
"""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

ENVIRONMENT = Path(os.environ["HAUL_ENV"])
HERE = Path(__file__).resolve().parent

# haul opens these when it needs them, so the binary does not name them.
LOADED_LATE = ["lib/libduckdb.so", "lib/libtdsodbc.so", "lib/mariadb/plugin/*.so"]

# Libraries have their prefix written into them. It must be one that only root can fill.
ARCHIVE_PREFIX = "/opt/haul"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def loaded_late(prefix: Path) -> list[Path]:
    return [file for pattern in LOADED_LATE for file in prefix.glob(pattern)]


def requirements(binary: Path) -> list[str]:
    """The packages of the libraries that it uses, in the versions that it was built with."""
    used = {*output_of("patchelf", "--print-needed", binary).split()}
    used |= {file.name for file in loaded_late(ENVIRONMENT)}
    records = (json.loads(file.read_text()) for file in ENVIRONMENT.glob("conda-meta/*.json"))
    return sorted(
        f"{record['name']} {'>=' if record['name'] in ('libgcc', 'libstdcxx') else '=='}"
        + record["version"]
        for record in records
        if any(re.sub(r"^lib/(mariadb/)?", "", file) in used for file in record["files"])
    )


def make_conda_package(build: Path, version: str, channel: Path, scratch: Path) -> None:
    recipe = {
        "package": {"name": "haul", "version": version},
        "build": {
            "script": f"'{ENVIRONMENT}/bin/cmake' --install '{build}' --strip --prefix \"$PREFIX\"",
            # There is no host environment to look for them in. The archive is made with them.
            "dynamic_linking": {"missing_dso_allowlist": ["*"]},
        },
        "requirements": {"run": ["__glibc >=2.34", *requirements(build / "bin/haul")]},
        "about": {"license": "MIT", "summary": "Runs Azure Data Factory pipelines, anywhere"},
    }
    file = scratch / "recipe.yaml"
    file.write_text(json.dumps(recipe))
    options = ["--no-include-recipe", "--quiet", "--test", "skip", "--output-dir", str(channel)]
    output_of("rattler-build", "build", "--recipe", file, *options)
    shutil.rmtree(channel / "bld")
    (channel / "rattler-build-log.txt").unlink()
    for package in channel.glob("*/*.conda"):
        package.chmod(0o644)


def libraries_of(files: list[Path], prefix: Path) -> set[Path]:
    found = re.findall(r"=> (/.+) \(0x", output_of("ldd", *files))
    paths = {Path(os.path.normpath(each)) for each in found}
    return {path for path in paths if path.is_relative_to(prefix)}


def make_archive(name: str, channel: Path, output: Path, scratch: Path) -> None:
    prefix = scratch / "installed"
    output_of(
        *("micromamba", "create", "--yes", "--quiet", "--prefix", prefix),
        *("--relocate-prefix", ARCHIVE_PREFIX, "--override-channels"),
        *("--channel", channel.as_uri(), "--channel", "conda-forge", "haul"),
    )
    binary, late = prefix / "bin/haul", loaded_late(prefix)
    own = json.loads(next(prefix.glob("conda-meta/haul-*.json")).read_text())["files"]
    files = {*(prefix / each for each in own), *late, prefix / "ssl/cacert.pem"}
    files |= libraries_of([binary, *late], prefix)

    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        return member.replace(uid=0, gid=0, uname="", gname="", deep=False)

    with tarfile.open(output / f"{name}.tar.gz", "w:gz", dereference=True, compresslevel=6) as tar:
        tar.add(HERE / "launcher.sh", f"{name}/bin/haul", filter=anonymous)
        for file in sorted(files):
            place = "libexec/haul" if file == binary else file.relative_to(prefix)
            tar.add(file, f"{name}/{place}", filter=anonymous)


def main() -> None:
    build, output = (Path(each).resolve() for each in sys.argv[1:])
    version = output_of(build / "bin/haul", "--version").split()[1]
    channel = output / "conda"
    shutil.rmtree(channel, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        make_conda_package(build, version, channel, Path(scratch))
        make_archive(f"haul-{version}-linux-{platform.machine()}", channel, output, Path(scratch))
    print(*output.glob("*.tar.gz"), *channel.glob("*/*.conda"), sep="\n")


if __name__ == "__main__":
    main()
