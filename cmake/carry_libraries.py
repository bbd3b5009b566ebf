"""Copies into FOLDER the environment's libraries that each BINARY loads, and points it at them.

usage: carry_libraries.py FOLDER BINARY...

auditwheel would leave out libstdc++, and Arrow's is newer than that of most systems. The copies get
new names, so that another Arrow or libstdc++ in the same process is never taken for one of them.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from elftools.elf.elffile import ELFFile

ENVIRONMENT = Path(os.environ["CMAKE_PREFIX_PATH"]).resolve()
WEAK, UNIQUE = 2, 10  # Bindings of ELF symbols.


def libraries_of(binary: Path) -> dict[str, Path]:
    listing = subprocess.check_output(["ldd", binary], text=True)
    found = {name: Path(path).resolve() for name, path in re.findall(r"(\S+) => (/.*) \(", listing)}
    return {name: path for name, path in found.items() if path.is_relative_to(ENVIRONMENT)}


def carried_name(name: str) -> str:
    return name.replace(".so", "-tickset.so", 1)


def weaken_unique_symbols(binary: Path) -> None:
    """The loader shares those across a whole process, which would mix two libstdc++'s locales."""
    with binary.open("r+b") as file:
        symbols = ELFFile(file).get_section_by_name(".dynsym")
        table = bytearray(symbols.data())
        for info in range(4, len(table), symbols["sh_entsize"]):
            if table[info] >> 4 == UNIQUE:
                table[info] = WEAK << 4 | table[info] & 0xF
        file.seek(symbols["sh_offset"])
        file.write(table)


def relink(binary: Path, folder: Path, names: list[str]) -> None:
    weaken_unique_symbols(binary)
    renames = [word for name in names for word in ("--replace-needed", name, carried_name(name))]
    subprocess.check_call(["patchelf", *renames, binary])
    search_path = "$ORIGIN/" + os.path.relpath(folder, binary.parent)
    subprocess.check_call(["patchelf", "--force-rpath", "--set-rpath", search_path, binary])


def main(folder: Path, *binaries: Path) -> None:
    libraries = {name: path for binary in binaries for name, path in libraries_of(binary).items()}
    folder.mkdir(parents=True)
    for name, path in libraries.items():
        copy = Path(shutil.copyfile(path, folder / carried_name(name)))
        subprocess.check_call(["patchelf", "--set-soname", copy.name, copy])
    for binary in [*binaries, *folder.iterdir()]:
        relink(binary, folder, list(libraries))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
