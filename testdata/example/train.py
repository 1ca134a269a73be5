#!/usr/bin/env python3
"""Distributed linear regression in plain Python. The tasks find each other through TF_CONFIG.

The parameter server holds the weights and serves until it is stopped. Each worker computes
gradients on its own data and sends them there. A worker fails unless its loss falls a hundredfold.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import socket
import socketserver
import sys
import threading
import time
from pathlib import Path

TRUTH = [2.0, -3.0, 0.5, 1.0]
BATCH = 32
LEARNING_RATE = 0.02


def dot(left: list[float], right: list[float]) -> float:
    return sum(left[i] * right[i] for i in range(len(left)))


def serve(address: tuple[str, int]) -> None:
    """Answer each line, a gradient, with the weights after a step along it."""
    weights = [0.0] * len(TRUTH)
    lock = threading.Lock()

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            for line in self.rfile:
                with lock:
                    for i, slope in enumerate(json.loads(line)):
                        weights[i] -= LEARNING_RATE * slope
                    reply = json.dumps(weights)
                self.wfile.write(f"{reply}\n".encode())

    # The launcher holds the port for this task, and shares it with a socket that asks to reuse it.
    socketserver.ThreadingTCPServer.allow_reuse_address = True
    with socketserver.ThreadingTCPServer(address, Handler) as server:
        print(f"serving {len(weights)} weights on {address[0]}:{address[1]}")
        server.serve_forever()


def connect(address: tuple[str, int]) -> socket.socket:
    """Wait for the parameter server, which starts at the same time as the workers."""
    deadline = time.monotonic() + 60
    while True:
        try:
            return socket.create_connection(address)
        except ConnectionRefusedError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def loss_and_gradient(weights: list[float], data: random.Random) -> tuple[float, list[float]]:
    """The mean squared error on a fresh batch, and its gradient."""
    loss, gradient = 0.0, [0.0] * len(weights)
    for _ in range(BATCH):
        features = [data.gauss(0, 1) for _ in weights]
        error = dot(weights, features) - dot(TRUTH, features) + data.gauss(0, 0.05)
        loss += error * error / BATCH
        for i, feature in enumerate(features):
            gradient[i] += 2 * error * feature / BATCH
    return loss, gradient


def train(address: tuple[str, int], index: int, steps: int) -> bool:
    """Train against the parameter server. The first worker saves the model."""
    data = random.Random(index)
    weights = [0.0] * len(TRUTH)
    untrained, _ = loss_and_gradient(weights, data)
    gradient = [0.0] * len(TRUTH)
    loss = untrained
    with connect(address) as link, link.makefile() as replies:
        for step in range(steps):
            link.sendall(f"{json.dumps(gradient)}\n".encode())
            weights = json.loads(replies.readline())
            loss, gradient = loss_and_gradient(weights, data)
            if step % 100 == 0:
                print(f"step {step}: loss {loss:.4f}")
    print(f"trained: loss {loss:.4f}, weights {[round(weight, 2) for weight in weights]}")
    # On a cluster the output may be an hdfs:// URL, which plain Python cannot write to.
    output = Path(os.environ.get("YARNFIT_OUTPUT", "."))
    if index == 0 and output.is_dir():
        (output / "model.json").write_text(json.dumps(weights))
    return loss < untrained / 100


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=200)
    steps = parser.parse_args().steps
    config = json.loads(os.environ["TF_CONFIG"])
    host, _, port = config["cluster"]["ps"][0].rpartition(":")
    address = (host, int(port))
    if config["task"]["type"] == "ps":
        serve(address)
        return 0
    return 0 if train(address, config["task"]["index"], steps) else 1


if __name__ == "__main__":
    sys.exit(main())
