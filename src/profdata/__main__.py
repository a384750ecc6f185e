"""`python -m profdata`. The programs that `profdata launchers` writes import `run` from here."""

from profdata._cli.main import run

if __name__ == "__main__":
    run()
