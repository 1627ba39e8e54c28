"""Files that have BTF and no DWARF."""

from .running import run


def with_only_btf(build, command, sources, output, *pahole_options):
    """A program of any machine, with the BTF that pahole makes of its DWARF.

    That comes from an unoptimised twin, since newer paholes omit a function whose parameters are
    not in the first registers.
    """
    program, types = build(command, *sources), output.with_suffix(".btf")
    run("pahole", f"--btf_encode_detached={types}", *pahole_options, build(f"{command} -O0", *sources))
    run("llvm-objcopy-19", "--strip-debug", f"--add-section=.BTF={types}", program, output)
    return output
