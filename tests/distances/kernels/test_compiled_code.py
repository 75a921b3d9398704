"""The cache never serves old or damaged code, and compiling survives forks and late threads."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import clustergrade

SCORE = """
import numpy as np, clustergrade as cg
X, y = np.arange(6000.).reshape(-1, 3), np.arange(2000) % 2
"""
# Kernels in a folder of their own. The constant and the callee each come from another file.
PROBE = {
    "__init__.py": "",
    "constants.py": "STEP = 1\n",
    "callee.py": """
from clustergrade.distances.kernels.jit import inlined
from clustergrade.probe.constants import STEP
@inlined
def step(x):
    return x + STEP
""",
    "caller.py": """
from clustergrade.distances.kernels.jit import lean_kernel
from clustergrade.probe.callee import step
@lean_kernel
def twice(x):
    return step(step(x))
""",
    "vectors.py": """
from clustergrade.distances.kernels.jit import lean_kernel
from clustergrade.distances.kernels.simd_intrinsics import load, magnitude, total
@lean_kernel
def size(values):
    return total(magnitude(load(values, 0)))
""",
}
CALL = "from clustergrade.probe.caller import twice; print(twice(0), len(twice.stats.cache_hits))"


@pytest.fixture
def package(tmp_path):
    """An installed copy, with no compiled code."""
    copy = tmp_path / "clustergrade"
    source = Path(clustergrade.__file__).parent
    shutil.copytree(source, copy, ignore=shutil.ignore_patterns("__pycache__"))
    (copy / "probe").mkdir()
    for name, text in PROBE.items():
        (copy / "probe" / name).write_text(text)
    return copy


def python(code, package=None):
    environment = dict(os.environ)
    if package:
        environment |= {"PYTHONPATH": str(package.parent), "NUMBA_CACHE_DIR": str(package / "kept")}
    done = subprocess.run(
        [sys.executable, "-B", "-c", code],
        env=environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


def edit(file, old, new):
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new), encoding="utf-8")


def test_a_kernel_follows_a_change_to_an_intrinsic_in_another_file(package):
    code = "import numpy, clustergrade.probe.vectors as v; print(v.size(numpy.full(64, 4.0)))"
    before = float(*python(code, package))
    (intrinsics,) = package.rglob("simd_intrinsics.py")
    edit(intrinsics, '"llvm.fabs.', '"llvm.sqrt.')
    assert float(*python(code, package)) == before / 2 > 0


def test_only_an_edit_that_reaches_a_kernel_compiles_it_again(package):
    assert python(CALL, package) == ["2", "0"]
    edit(package / "api" / "grade.py", "any good", "good")
    assert python(CALL, package) == ["2", "1"]
    edit(package / "probe" / "constants.py", "1", "5")
    assert python(CALL, package) == ["10", "0"]
    edit(package / "probe" / "callee.py", "x + STEP", "x - STEP")
    assert python(CALL, package) == ["-10", "0"]


def test_one_wrong_bit_is_noticed_and_mended(package):
    python(CALL, package)
    (file,) = package.rglob("*.nbc")
    content = bytearray(file.read_bytes())
    content[len(content) // 4] ^= 1
    file.write_bytes(content)
    assert python(CALL, package) == ["2", "0"]
    assert python(CALL, package) == ["2", "1"]


@pytest.mark.skipif(os.name != "posix", reason="needs resource limits")
def test_a_full_disk_costs_only_the_cache(package):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)); "
    assert python(limit + CALL, package) == ["2", "0"]
    assert python(CALL, package) == ["2", "0"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("loading", ["scipy", "numba", "numba.np.arraymath"])
def test_a_fork_while_another_thread_imports_or_compiles(package, loading):
    code = f"""
import os, signal, sys, threading, time, warnings
warnings.simplefilter("ignore", DeprecationWarning)
thread = threading.Thread(target=lambda: cg.inertia_score(X, y))
thread.start()
while thread.is_alive() and {loading!r} not in sys.modules:
    time.sleep(0.001)
if not os.fork():
    signal.alarm(120)
    os._exit(cg.inertia_score(X, y) <= 0)
print(os.wait()[1])
"""
    assert python(SCORE + code, package) == ["0"]


def test_a_thread_whose_first_call_comes_after_the_main_script():
    code = """
import threading
def work():
    threading.main_thread().join()
    with cg.config_context(threads=2):
        print(cg.find(X[::40], k=[2, 3], algorithms="kmeans").k)
threading.Thread(target=work).start()
"""
    assert python(SCORE + code) in (["2"], ["3"])
