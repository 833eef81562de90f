#!/usr/bin/env python3
"""Delivery to 1,000 recipients beside Python's smtplib, and the service's cost when idle after a run.

usage: service.py BRIEFD MAILPIT
"""

from __future__ import annotations

import datetime
import json
import os
import re
import smtplib
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

RECIPIENTS = [f"r{number}@example.org" for number in range(1000)]
IDLE_SECONDS = 60


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def get(url: str) -> bytes:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as answer:
        return bytes(answer.read())


def idle_cost(process: int) -> str:
    def processor_seconds() -> float:
        fields = Path(f"/proc/{process}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    before = processor_seconds()
    time.sleep(IDLE_SECONDS)
    share = 100 * (processor_seconds() - before) / IDLE_SECONDS
    resident = int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{process}/status").read_text())[0])
    return f"{resident / 1024:.1f} MB resident, {share:.3f}% of a core"


def measure(briefd: list[str], scratch: Path, smtp: int, api: str) -> None:
    soon = datetime.datetime.now(datetime.UTC) + datetime.timedelta(seconds=5)
    web = free_port()
    (scratch / "a.md").write_text(f"# Heron\n{soon.date()}\n\nHeron has opened a tidal power station.\n")
    (scratch / "briefd.toml").write_text(
        f"timezone = 'UTC'\n[[briefing]]\nschedule = '{soon.second} {soon.minute} {soon.hour} * * *'\n"
        f"recipients = {RECIPIENTS}\n[[source]]\npath = 'a.md'\n[web]\nlisten = '127.0.0.1:{web}'\n"
        f"[mail]\nfrom = 'me@example.org'\nhost = '127.0.0.1'\nport = {smtp}\ntls = 'none'\nper_minute = 0\n"
    )
    with subprocess.Popen([*briefd, "serve"], stderr=subprocess.DEVNULL) as service:
        try:
            while not json.loads(get(f"{api}/messages"))["total"]:
                time.sleep(1)
            get(f"http://127.0.0.1:{web}/health")
            print("briefd serve, idle after a run:", idle_cost(service.pid))
        finally:
            service.terminate()
    started = time.perf_counter()
    said = subprocess.check_output([*briefd, "approve", "1@1", "--yes"], text=True).strip()
    print(f"briefd, one connection: {time.perf_counter() - started:.1f} s ({said})")
    mail = get(f"{api}/message/{json.loads(get(f'{api}/messages'))['messages'][5]['ID']}/raw")
    started = time.perf_counter()
    with smtplib.SMTP("127.0.0.1", smtp) as client:
        for recipient in RECIPIENTS:
            client.sendmail("me@example.org", recipient, mail)
    print(f"smtplib, the same mail, recording nothing: {time.perf_counter() - started:.1f} s")


def main() -> None:
    smtp, api = free_port(), free_port()
    with tempfile.TemporaryDirectory() as folder:
        places = ["--config", f"{folder}/briefd.toml", "--state-dir", f"{folder}/state"]
        flags = f"--smtp 127.0.0.1:{smtp} --listen 127.0.0.1:{api} --database {folder}/mail.db --max 0"
        quiet = ["--smtp-disable-rdns", "--disable-version-check"]
        with subprocess.Popen([sys.argv[2], *flags.split(), *quiet], stdout=subprocess.DEVNULL) as mailpit:
            try:
                time.sleep(2)
                measure([sys.argv[1], *places], Path(folder), smtp, f"http://127.0.0.1:{api}/api/v1")
            finally:
                mailpit.terminate()


if __name__ == "__main__":
    main()
