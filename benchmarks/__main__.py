"""Every figure of speed and memory: `python -m benchmarks [PART ...]`. It wants an otherwise idle machine."""

import subprocess
import sys

PARTS = ("extraction", "fetching", "scale", "startup", "queries")

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"no such part: {', '.join(sorted(unknown))}; the parts are {', '.join(PARTS)}")
for part in sys.argv[1:] or PARTS:
    print(f"\n## {part}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{part}"], check=True)
