"""From an edit of a 200-line kernel to its diagnostics, against importing NumPy."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from lint import STAGES, seconds, source

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from lsp_client import Client  # noqa: E402

ROUNDS, TARGET = 15, 2


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        path, client = Path(folder, "stages.asc"), Client(folder)

        def edit(number: int) -> float:
            """Every other edit loses a flag."""
            is_faulty = number % 2
            text = source(STAGES).replace("SetFlag<HardEvent::MTE2_V>(slot);", "", is_faulty)
            start = time.perf_counter()
            assert len(client.check(path, f"{text}constexpr int EDIT = {number};\n")) == is_faulty
            return time.perf_counter() - start

        edit(ROUNDS)  # waits for the server to warm up
        rounds = [(seconds("-c", "import numpy"), edit(number)) for number in range(ROUNDS)]
        client.close()
    numpy, delay = map(statistics.median, zip(*rounds, strict=True))
    print(f"import numpy  {numpy:.3f} s")
    print(f"diagnostics   {delay:.3f} s  {delay / numpy:.1f} times that (target {TARGET})")
    return int(delay > TARGET * numpy)


if __name__ == "__main__":
    sys.exit(main())
