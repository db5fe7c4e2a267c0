"""A Dask scheduler, two workers and the driver as separate hosts: network namespaces that share a folder."""

import os
import secrets
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from made_up import sentence_pairs, sides

# The namespaces are joined to each other alone, so these addresses mean nothing outside them.
SCHEDULER = "10.0.0.1"
HOSTS = {"worker1": "10.0.0.2", "worker2": "10.0.0.3", "driver": "10.0.0.4"}
ADDRESS = f"tcp://{SCHEDULER}:8786"
DRIVER = """
import sys, pytest, made_up
from distributed import Client, get_task_stream
from bitextkit.cli.main import execute
for name, value in made_up.TINY_SHARDS.items():
    pytest.MonkeyPatch().setattr(f"bitextkit.{name}", value)
with Client(sys.argv[1], timeout=120) as client:
    client.wait_for_workers(2, timeout=120)
    with get_task_stream(client) as stream:
        code = execute(sys.argv[2:])
print(*{task["worker"].split("/")[-1].split(":")[0] for task in stream.data})
sys.exit(code)
"""


def ip(command):
    subprocess.run(["ip", *command.split()], check=True, capture_output=True)


def stop(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@pytest.fixture
def start_on(tmp_path):
    """Give a function that starts Python on a host. The hosts meet at a bridge on the scheduler's."""
    if not shutil.which("ip"):
        pytest.skip("iproute2 is not installed")
    prefix = f"bitextkit-{secrets.token_hex(3)}-"
    hub = f"{prefix}scheduler"
    with ExitStack() as stack:
        try:
            for host in ("scheduler", *HOSTS):
                ip(f"netns add {prefix}{host}")
                stack.callback(ip, f"netns delete {prefix}{host}")
                ip(f"-n {prefix}{host} link set lo up")
            ip(f"-n {hub} link add switch up type bridge")
            for host in HOSTS:
                ip(f"-n {hub} link add {host} master switch up type veth peer name eth0 netns {prefix}{host}")
        except subprocess.CalledProcessError as error:
            pytest.skip(f"no network can be made here: {error.stderr.decode().strip()}")
        ip(f"-n {hub} address add {SCHEDULER}/24 dev switch")
        for host, address in HOSTS.items():
            ip(f"-n {prefix}{host} address add {address}/24 dev eth0")
            ip(f"-n {prefix}{host} link set eth0 up")

        def start(host, *arguments, **options):
            (private := tmp_path / host).mkdir()
            command = ["ip", "netns", "exec", prefix + host, sys.executable, *map(str, arguments)]
            environment = os.environ | {"TMPDIR": str(private)}
            process = subprocess.Popen(command, env=environment, start_new_session=True, text=True, **options)
            stack.callback(stop, process)
            return process

        yield start


def test_separate_hosts_give_the_bytes_of_a_local_run(start_on, cli, write, tiny_shards, tmp_path):
    start_on("scheduler", "-m", "dask", "scheduler", "--host", SCHEDULER, "--port", 8786, "--no-dashboard")
    for host in ("worker1", "worker2"):
        options = "--host", HOSTS[host], "--nthreads", 1, "--memory-limit", 0, "--no-dashboard", "--no-nanny"
        start_on(host, "-m", "dask", "worker", ADDRESS, *options)
    sources, targets = sides(sentence_pairs(2400))
    files = write("shared/a.txt", sources), write("shared/b.txt", [*targets[:1999], "", *targets[2000:]])
    shared = tmp_path / "shared"
    here = cli("words", *files)  # This also compiles what the workers would each have to.
    command = "words", *files, "--cluster", ADDRESS, "--scratch", shared, "-o", shared / "links.txt"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    driver = start_on("driver", "-c", DRIVER, ADDRESS, *command, cwd=Path(__file__).parents[1], **pipes)
    busy_hosts, messages = driver.communicate(timeout=300)
    assert driver.returncode == 0, messages
    assert (shared / "links.txt").read_bytes() == here.out.encode() and len(here.lines) == 2400
    assert "(line 2000)" in messages and set(busy_hosts.split()) == {HOSTS["worker1"], HOSTS["worker2"]}
    assert sorted(path.name for path in shared.iterdir()) == ["a.txt", "b.txt", "links.txt"]
