import os
from pathlib import Path

# A bug in ascinterp must fail a test with its traceback, not pass as `unsupported`.
os.environ["ASCINTERP_DEBUG"] = "1"
os.environ["COLUMNS"] = "120"  # reports are cut to the terminal's width
os.environ.pop("FORCE_COLOR", None)  # which CI services set
# Apart from the user's own, so that nothing that ran before on this machine can change a result.
os.environ["ASCINTERP_CACHE"] = str(Path(__file__).resolve().parents[1] / ".pytest_cache" / "ascinterp")
