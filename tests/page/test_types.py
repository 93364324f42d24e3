import shutil
import subprocess
import sys

from tests.page.browser import require


def test_the_committed_types_are_those_of_the_api(pytestconfig):
    frontend = pytestconfig.rootpath / "frontend"
    generator = frontend / "node_modules/openapi-typescript/bin/cli.js"
    require(generator.exists() and shutil.which("node"), "Needs Node and the page's packages: run scripts/check.py")
    schema = subprocess.check_output([sys.executable, "-m", "blinktrace_api.openapi"])
    types = subprocess.check_output(["node", generator], input=schema).decode()
    committed = (frontend / "src/api/schema.d.ts").read_text(encoding="utf-8")
    assert committed == types, "Run `npm run types` in frontend/"
