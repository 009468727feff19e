import json
import os
import subprocess
import sys
import zipfile

from benchmarks.browser import ROOT, start_server
from tests.ui.browser.charts import expect_text, get_target_point


def test_the_wheel_works_outside_the_checkout(page, tmp_path):
    build_command = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build_command, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    process_options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}
    script = "from netattack.runtime.paths import APP_DIRECTORY; print(APP_DIRECTORY)"
    output = subprocess.check_output([sys.executable, "-c", script], text=True, **process_options)
    assert output.startswith(str(tmp_path))

    base_command = sys.executable, "-m", "netattack"
    attack_command = [*base_command, "attack", "dolphins", "--target", "SN100", "--json"]
    assert (
        len(json.loads(subprocess.check_output(attack_command, **process_options))["flips"]) == 20
    )
    with start_server(base_command, **process_options) as (url, _):
        page.goto(url)
        expect_text(page, "Step 0 of 10")
        assert get_target_point(page)[0] == "Whitetip"
