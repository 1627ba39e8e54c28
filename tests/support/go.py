"""Building Go programs, with Debian's Go or with a recent one."""

from .corpus import corpus
from .programs import TESTDATA
from .running import run


class GoBuilder:
    """Builds each program once. All share a cache, since the runtime takes seconds to compile."""

    def __init__(self, folder, is_recent=False):
        self.folder = folder
        self.go = corpus("recent-go") / "bin/go" if is_recent else "go"
        self.built = {}

    def __call__(self, source, ldflags="-s -w", *options, **variables):
        key = (source, ldflags, options, tuple(variables.items()))
        if key not in self.built:
            output = self.folder / str(len(self.built)) / "prog"
            env = {"GOCACHE": self.folder / "cache", "GOTOOLCHAIN": "local", "CC": "gcc", "CGO_ENABLED": 1, **variables}
            run(self.go, "build", f"-ldflags={ldflags}", *options, "-o", output, TESTDATA / source, env=env)
            self.built[key] = output
        return self.built[key]
