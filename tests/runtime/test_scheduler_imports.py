"""A job never meets a partly imported library that scikit-learn looks up in `sys.modules`."""

import subprocess
import sys

SCRIPT = """
import sys, time
from netattack.runtime.jobs import Job
from netattack.runtime.scheduler import Scheduler

def get_class_names():
    return sys.modules["pandas"].DataFrame.__name__, sys.modules["pyarrow"].Table.__name__

assert "pandas" not in sys.modules
job = Job(get_class_names)
Scheduler(1).submit_jobs("session", [job], lambda: True)
while not job.is_done:
    time.sleep(0.01)
print(*job.get())
"""


def test_pandas_and_pyarrow_are_imported_before_the_first_job():
    output = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True, timeout=120)
    assert output.split() == ["DataFrame", "Table"]
