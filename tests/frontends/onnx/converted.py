"""Records the TFLite files in a folder, as tests/frontends/tflite/operators.py writes them with their inputs.

Usage: converted.py GPU FOLDER [EVERY]. Each must record, and so agree with LiteRT on its sample.
"""

import sys
from pathlib import Path

import harness

gpu, folder, every = [*sys.argv[1:], "1"][:3]
files = sorted(Path(folder).glob("*.tflite"))[:: int(every)]
harness.warm_up()
refused = 0
for file in files:
    samples = [
        f"--sample={sample.suffixes[-2][1:]}={sample}"
        for sample in file.parent.glob(f"{file.stem}.*.npy")
    ]
    try:
        harness.record(gpu, file, *samples)
    except harness.Refused as refusal:
        refused += 1
        print(refusal)
print(f"{len(files) - refused} of {len(files)} record")
sys.exit(refused > 0 or not files)
