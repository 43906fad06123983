import subprocess
import sys
from pathlib import Path


def test_no_argument_crashes_a_kernel():
    script = Path(__file__).with_name("hostile_sizes.py")
    result = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr[-3000:]
