"""Writes the licences of what is bundled from a conda environment, and where its source is."""

import argparse
import json
import shutil
from pathlib import Path
from typing import Any

Package = dict[str, Any]

# A package whose licence is in another one that is built from the same source.
LICENCE_HELD_BY = {"libfreetype6": "freetype"}
# Public domain, and a licence that asks for no notice with a binary.
NEEDS_NO_TEXT = {"blessing", "BSL-1.0"}
# GCC's packages hold only their exception to this licence, and Qt's only the LGPL's additions.
GPL_3_HELD_BY = "qt6-charts"

INTRODUCTION = """\
The libraries in libexec/roofwalk, and the headers that are compiled in, are conda-forge's builds
of the packages below. Their code is unchanged, and you may replace any of the libraries.

Each folder here holds a package's licence. For those under the GPL or LGPL, it also holds the
recipe, which names the exact source archive and has every patch and build script.
GPL-3.0-only.txt is the licence that the LGPL version 3 and GCC's runtime exception add to.
"""


def info_folder(package: Package) -> Path:
    return Path(package["extracted_package_dir"]) / "info"


def copy_licence(environment: Path, package: Package, folder: Path) -> None:
    if (info_folder(package) / "licenses").is_dir():
        shutil.copytree(info_folder(package) / "licenses", folder)
        return
    installed = [name for name in package["files"] if name.startswith("share/licenses/")]
    if not installed and package["license"] not in NEEDS_NO_TEXT:
        raise SystemExit(f"The package {package['name']} holds no licence text.")
    for name in installed:
        folder.mkdir(exist_ok=True)
        shutil.copy(environment / name, folder)


def describe(package: Package) -> str:
    about = json.loads((info_folder(package) / "about.json").read_text(encoding="utf-8"))
    facts = {"Licence": package["license"],
             "Project": about.get("dev_url") or about.get("home"),
             "Recipe": about.get("extra", {}).get("remote_url")}
    title = f"{package['name']} {package['version']} (build {package['build']})\n"
    return title + "".join(f"  {name}: {fact}\n" for name, fact in facts.items() if fact)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environment", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--files", nargs="+", required=True, help="relative to the environment")
    parser.add_argument("--packages", nargs="+", required=True, help="others, by name")
    options = parser.parse_args()
    environment: Path = options.environment.resolve()

    records = [json.loads(path.read_bytes()) for path in environment.glob("conda-meta/*.json")]
    packages = {record["name"]: record for record in records}
    owners = {name: record["name"] for record in records for name in record["files"]}
    targets = [(environment / name).resolve().relative_to(environment) for name in options.files]
    names = sorted({owners[str(target)] for target in targets} | set(options.packages))

    options.output.mkdir(parents=True)
    for name in names:
        copy_licence(environment, packages[LICENCE_HELD_BY.get(name, name)], options.output / name)
        if "GPL" in packages[name]["license"]:
            recipe = info_folder(packages[name]) / "recipe"
            shutil.copytree(recipe, options.output / name / "recipe")
    gpl = info_folder(packages[GPL_3_HELD_BY]) / "licenses/LICENSES/GPL-3.0-only.txt"
    shutil.copy(gpl, options.output)
    index = [INTRODUCTION] + [describe(packages[name]) for name in names]
    (options.output / "README.txt").write_text("\n".join(index), encoding="utf-8")


if __name__ == "__main__":
    main()
