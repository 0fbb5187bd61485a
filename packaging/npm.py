"""Makes the npm packages from the binaries in the wheels.

Usage: npm.py FOLDER. The folder holds a wheel for each platform, this machine's among them, and gets the results.

Each product is one npm package, which is both a plugin of DSH and a command. Its binary is in one more package
for each platform, and a package manager installs only the one that fits.
"""

import json
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PRODUCTS = ["graphify", "knowledge", "cbm", "nebula"]
# Node's names, by the words of a wheel's tag.
SYSTEMS = {"linux": "linux", "macosx": "darwin", "win": "win32"}
PROCESSORS = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64", "arm64": "arm64"}


@dataclass
class Build:
    """One platform's programs and notices, in one folder."""

    system: str
    processor: str
    folder: Path

    @property
    def name(self) -> str:
        return f"{self.system}-{self.processor}"

    def binary(self, product: str) -> Path:
        return self.folder / f"dsh-{product}{'.exe' if self.system == 'win32' else ''}"


def unpack(wheel: Path, scratch: Path) -> Build:
    tag = re.search(rf"({'|'.join(SYSTEMS)})[_\d]*_({'|'.join(PROCESSORS)})$", wheel.stem)
    if not tag:
        sys.exit(f"{wheel.name} is for no platform that is known here")
    build = Build(SYSTEMS[tag[1]], PROCESSORS[tag[2]], scratch / tag[0])
    build.folder.mkdir()
    with zipfile.ZipFile(wheel) as archive:
        for member in map(Path, archive.namelist()):
            if member.parent.name in ("scripts", "licenses"):
                (build.folder / member.name).write_bytes(archive.read(member.as_posix()))
    for product in PRODUCTS:
        build.binary(product).chmod(0o755)
    return build


def write_tarball(out: Path, manifest: dict[str, Any], folder: Path) -> None:
    """A tarball, unlike a folder, keeps the binary executable on its way between a workflow's jobs."""
    (folder / "package.json").write_text(json.dumps(manifest, indent=2) + "\n")
    out.mkdir(parents=True, exist_ok=True)
    with tarfile.open(out / f"{manifest['name']}-{manifest['version']}.tgz", "w:gz", compresslevel=4) as tarball:
        for file in sorted(folder.rglob("*")):
            if file.is_file():
                tarball.add(file, "package" / file.relative_to(folder))


def pack_binary(product: str, plugin: dict[str, Any], build: Build, scratch: Path, out: Path) -> str:
    """Returns the package's name."""
    name = f"{plugin['name']}-{build.name}"
    manifest = {
        "name": name,
        "version": plugin["version"],
        "description": f"The binary of {plugin['name']} for {build.name}",
        "license": plugin["license"],
        "os": [build.system],
        "cpu": [build.processor],
        # Yarn would leave it in a zip file, from which it cannot be started.
        "preferUnplugged": True,
    }
    if build.system == "linux":
        manifest["libc"] = ["glibc"]
    folder = scratch / name
    folder.mkdir()
    for file in [build.binary(product), build.folder / "LICENSES.txt"]:
        (folder / file.name).hardlink_to(file)
    write_tarball(out / "binaries", manifest, folder)
    return name


def pack_product(product: str, native: Build, builds: list[Build], scratch: Path, out: Path) -> None:
    """The binary writes its own plugin. This takes out the path that it wrote there, and adds the command."""
    folder = scratch / product
    subprocess.run([native.binary(product), "install", "--bundle", folder], check=True, stdout=subprocess.DEVNULL)
    manifest = json.loads((folder / "package.json").read_text())
    name = manifest["name"]
    del manifest["dshGraphs"]["binary"]
    (folder / "cordis.patch.yml").write_text(f"- insert:\n    - id: {name}\n      name: {name}\n")
    for file in [HERE / "launcher.js", HERE / "README.md", HERE.parent / "LICENSE"]:
        shutil.copy(file, folder)
    manifest["bin"] = {f"dsh-{product}": "launcher.js"}
    binaries = [pack_binary(product, manifest, build, scratch, out) for build in builds]
    manifest["optionalDependencies"] = dict.fromkeys(binaries, manifest["version"])
    write_tarball(out / "plugins", manifest, folder)


def main() -> None:
    out = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        builds = [unpack(wheel, scratch) for wheel in sorted(out.glob("*.whl"))]
        this = f"{sys.platform}-{PROCESSORS[platform.machine().lower()]}"
        native = next((build for build in builds if build.name == this), None)
        if not native:
            sys.exit(f"{out} has no wheel for {this}")
        for product in PRODUCTS:
            pack_product(product, native, builds, scratch, out / "npm")


if __name__ == "__main__":
    main()
