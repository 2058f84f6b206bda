"""Times a whole process, and follows its memory."""

import os
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Measure:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:7.1f} s {self.megabytes:7.0f} MB"


def peak_kilobytes(pid: int) -> int:
    """The peak resident memory of a process and its children. Linux only."""
    with suppress(OSError, StopIteration):
        status = Path(f"/proc/{pid}/status").read_text().splitlines()
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        own = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
        return own + sum(peak_kilobytes(int(child)) for child in children)
    return 0


def measure(command: list[str], folder: Path, environment: dict[str, str]) -> Measure:
    peaks = [0]
    is_over = threading.Event()
    with (folder / "output.log").open("w") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=os.environ | environment, stdout=log, stderr=log)

        def follow() -> None:
            while not is_over.wait(0.05):
                peaks.append(peak_kilobytes(process.pid))

        threading.Thread(target=follow).start()
        process.wait()
        seconds = time.perf_counter() - start
        is_over.set()
    if process.returncode:
        raise SystemExit(f"{' '.join(command)} failed. See {folder / 'output.log'}.")
    return Measure(seconds, max(peaks) * 1024 / 1e6)
