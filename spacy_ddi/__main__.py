import sys

from spacy_ddi.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
