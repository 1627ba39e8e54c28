"""Files that have BTF and no DWARF."""

from .running import run


def with_only_btf(program, output, *pahole_options):
    """A copy of a program of any machine, with the BTF that pahole makes of its DWARF."""
    types = output.with_suffix(".btf")
    run("pahole", f"--btf_encode_detached={types}", *pahole_options, program)
    run("llvm-objcopy-19", "--strip-debug", f"--add-section=.BTF={types}", program, output)
    return output
