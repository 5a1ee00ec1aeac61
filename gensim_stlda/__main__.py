"""`python -m gensim_stlda` is the command `gensim-stlda`."""

import sys

from .report.command import main

if __name__ == "__main__":
    sys.exit(main())
