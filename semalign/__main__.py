"""`python -m semalign`, the same as `semalign`."""

from semalign_core.cli import main

if __name__ == "__main__":
    main()
