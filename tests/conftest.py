import os

# A bug in ascinterp must fail a test with its traceback, not pass as `unsupported`.
os.environ["ASCINTERP_DEBUG"] = "1"
os.environ["COLUMNS"] = "120"  # reports are cut to the terminal's width
