"""Usage: measure.py FILE COMMAND...

Runs the command, and writes its CPU time and peak memory to FILE as JSON. This is a process of its
own because a child's peak starts from that of its parent, which has held a whole network.
"""

import json
import resource
import subprocess
import sys
from pathlib import Path

status = subprocess.call(sys.argv[2:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
costs = {"cpu_seconds": used.ru_utime + used.ru_stime, "peak_bytes": used.ru_maxrss * 1024}
Path(sys.argv[1]).write_text(json.dumps(costs))
sys.exit(status)
