"""Run every benchmark and rewrite the docs' tables: python -m benchmarks [FILE ...]

Files join the generated networks. It needs Linux, for peak memory.
"""

import subprocess
import sys

BENCHMARKS = (
    "papers",
    "waits",
    "features",
    "commands",
    "dashboard",
    "classroom",
    "maps",
    "small_maps",
    "control",
)

for name in BENCHMARKS:
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *sys.argv[1:]], check=True)
