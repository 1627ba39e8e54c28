"""The programs that are scored: Debian's source packages, driven by the files in bench/workloads."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

WORKLOADS = Path(__file__).resolve().parents[1] / "workloads"


@dataclass(frozen=True)
class Program:
    package: str
    sources: str
    without: tuple[str, ...] = ()
    script: str = ""
    flags: tuple[str, ...] = ()
    prepare: str = ""
    # No rule may be derived from such a program's misses, so --show does not name them.
    is_held_out: bool = False


PROGRAMS = {
    # Lua would seed its hashes with addresses, and it caches strings by address.
    "lua": Program(
        "lua5.4",
        "src/*.c",
        without=("lua.c", "luac.c"),
        script="lua.lua",
        flags=("-Dluai_makeseed(L)=1", "-DSTRCACHE_N=1", "-DSTRCACHE_M=1"),
        prepare="""echo '#define DEB_HOST_MULTIARCH ""' > src/lua5.4-deb-multiarch.h""",
    ),
    "zlib": Program("zlib", "*.c", flags=("-DHAVE_UNISTD_H",)),
    "sqlite": Program(
        "sqlite3", "sqlite3.c", script="sqlite.sql", prepare="./configure && make sqlite3.c"
    ),
    "duktape": Program("duktape", "src/duktape.c", script="duktape.js"),
    "mujs": Program(
        "mujs",
        "*.c",
        without=("main.c", "one.c", "pp.c"),
        script="duktape.js",
        is_held_out=True,
    ),
    "libyaml": Program(
        "libyaml",
        "src/*.c",
        script="libyaml.yaml",
        flags=(*(f"-DYAML_VERSION_{part}=0" for part in ("MAJOR", "MINOR", "PATCH")), '-DYAML_VERSION_STRING=""'),
        prepare="cp include/yaml.h src",
        is_held_out=True,
    ),
    "expat": Program(
        "expat",
        "expat/lib/*.c",
        without=("xmltok_impl.c", "xmltok_ns.c"),
        script="expat.xml",
        flags=("-DXML_DTD", "-DXML_NS", "-DXML_GE=1", "-DXML_POOR_ENTROPY", "-DBYTEORDER=1234"),
        prepare="touch expat/lib/expat_config.h",
        is_held_out=True,
    ),
}


def run(*argv: str | Path, cwd: Path | None = None, stdin: str = "") -> str:
    done = subprocess.run(argv, cwd=cwd, input=stdin, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        raise SystemExit(f"{argv[0]} failed:\n{done.stderr}")
    return done.stdout


def private_apt(folder: Path) -> list[str]:
    """An apt-get that knows the sources of this machine's Debian archive, and keeps to `folder`."""
    (folder / "lists/partial").mkdir(parents=True, exist_ok=True)
    settings = {"Etc::SourceList": "sources.list", "Etc::SourceParts": "none"}
    settings |= {"State::Lists": "lists", "Cache": "."}
    apt = ["apt-get", *(f"-oDir::{key}={folder / name}" for key, name in settings.items())]
    if not any(folder.glob("lists/*Sources*")):
        line = "deb-src $(REPO_URI) $(RELEASE) main"
        known = run("apt-get", "indextargets", "--format", line, "Label: Debian").splitlines()
        if not known:
            raise SystemExit("apt knows no Debian archive; run apt-get update")
        (folder / "sources.list").write_text(min(known, key=len) + "\n")
        run(*apt, "update")
    return apt


def fetch(program: Program, work: Path) -> Path:
    """The program's unpacked source tree."""
    folder = work / "sources" / program.package
    if not any(folder.glob("*/debian")):
        folder.mkdir(parents=True, exist_ok=True)
        run(*private_apt(work / "apt"), "source", program.package, cwd=folder)
    tree = next(folder.glob("*/debian")).parent
    prepared = folder / "prepared"
    if not prepared.exists():
        run("sh", "-c", program.prepare, cwd=tree)
        prepared.touch()
    return tree


def compiler_arguments(name: str, work: Path) -> list[str]:
    program = PROGRAMS[name]
    found = sorted(fetch(program, work).glob(program.sources))
    return [
        *program.flags,
        f'-DWORKLOAD="{WORKLOADS / program.script}"',
        f"-I{found[0].parent}",
        str(WORKLOADS / f"{name}_driver.c"),
        *(str(source) for source in found if source.name not in program.without),
        "-lm",
    ]
