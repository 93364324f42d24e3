from blinktrace_cli.main import app

app(prog_name="blinktrace")
