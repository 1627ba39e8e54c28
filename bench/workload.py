#!/usr/bin/python3
"""Keeps an interpreter busy in varied code for some seconds of CPU time, to be sampled."""

import json
import re
import sys
import time


def fibonacci(n: int) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def main() -> None:
    while time.process_time() < float(sys.argv[1]):
        text = json.dumps({str(n): [n, n / 3] for n in range(200)})
        sorted(re.findall(r"\d+", text), key=int)
        json.loads(text)
        fibonacci(14)


if __name__ == "__main__":
    main()
