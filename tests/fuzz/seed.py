"""Fills corpus/ with first inputs for each fuzz target, from testdata."""

import base64
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
TESTDATA = HERE.parent.parent / "testdata"
TARGET_OF_SUFFIX = {".toml": "job", ".job": "job", ".xml": "conf", ".properties": "conf"}
CHANNEL = [
    '{"chief":["a:1"],"worker":["b:2","[::1]:3"],"ps":{"1":"c.example:4"}}',
    "eyJ3b3JrZXIiOlsiYToxIl19",
    "worker:0",
    '{"Ready":{"port":2222,"tensorboard":6006}}',
    '{"Output":[{"role":"worker","index":0},"Stdout","one\\r\\ntwo\\n"]}',
    '{"Report":{"application":"a","name":"n","output":"o","state":"failed","message":"m","attempt":1,'
    '"failure":{"role":"ps","index":0,"host":"h","cause":"c","stderr":["e"]},'
    '"tasks":[{"role":"worker","index":0,"state":"failed","exit_code":1,"host":"h","container":"c","logs":"l",'
    '"tensorboard":"t","peak_memory_mb":9,"lost_files":["f"]}]}}',
]


def from_case(case: dict[str, Any]) -> Iterator[tuple[str, bytes]]:
    body = case["files"].get("capacity-scheduler.xml", "")
    if isinstance(body, list):
        yield "conf", "".join(f"{key}={value}\n" for key, value in body).encode()
        yield from (("capacity", value.encode()) for key, value in body if key.endswith("capacity"))
        if "previous" in case:
            yield "conf", json.dumps([{"Classification": "capacity-scheduler", "Properties": dict(body)}]).encode()
    else:
        yield "conf", body.encode() if isinstance(body, str) else base64.b64decode(body["base64"])
    if "job" in case:
        usage = [
            {"queue": "root.test", "user": job["user"], "applications": 1, "used": job["am"]["resources"]}
            for job in case.get("running", [])
        ]
        yield "snapshot", json.dumps({"nodes": case["nodes"], "usage": usage}).encode()
        if isinstance(body, list) and usage:
            settings = {"scheduler": dict(body), "site": dict(case["files"]["yarn-site.xml"])}
            yield "snapshot", json.dumps({"format": 1, "nodes": case["nodes"], "settings": settings}).encode()


def inputs() -> Iterator[tuple[str, bytes]]:
    yield from (("channel", text.encode()) for text in CHANNEL)
    for path in TESTDATA.rglob("*.*"):
        if path.suffix == ".jsonl":
            for line in path.read_bytes().splitlines():
                yield from from_case(json.loads(line))
        elif path.suffix in TARGET_OF_SUFFIX:
            yield "job" if "tony" in str(path) else TARGET_OF_SUFFIX[path.suffix], path.read_bytes()


for target, data in inputs():
    folder = HERE / "corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    (folder / hashlib.sha1(data).hexdigest()).write_bytes(data)
