from profdata._cli.main import run

run()
