"""Lets haul run jobs on Spark. It is built into the binary, which runs it for `--spark`.

haul sends lines of JSON: the settings, and then jobs to run or cancel. Tasks and their answers are
text that only haul understands. The end of the input stops Spark.
"""

import contextlib
import json
import os
import re
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

Answer = tuple[int, str]

# Spark and its JVM print what they like, so haul is told things by a descriptor of its own.
TO_HAUL = os.fdopen(os.dup(1), "w")
TELLING = threading.Lock()
os.dup2(2, 1)


def tell(**message: object) -> None:
    with TELLING, contextlib.suppress(OSError):  # If haul is dead, the input ends too.
        print(json.dumps(message), file=TO_HAUL, flush=True)


def run_task(command: list[str], common: str, own: str) -> str:
    """On an executor. Whatever kills this process closes haul's input, and so cancels it."""
    from pyspark import TaskContext

    reading, writing = os.pipe()
    haul = subprocess.Popen(
        [*command, f"--threads={TaskContext.get().cpus()}"],
        stdin=reading,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,  # Out of reach of Spark's signals, it can clear up.
    )
    os.close(reading)
    with open(writing, "wb", buffering=0) as task:
        with contextlib.suppress(BrokenPipeError):  # Its errors say why it has not listened.
            task.write(f"{common}\n{own}\n".encode())
        answer, errors = haul.communicate()
    if haul.returncode != 0:
        raise RuntimeError(" ".join(errors.split()) or f"haul ended with status {haul.returncode}")
    return answer.strip()


class Relay:
    """The driver's value of an accumulator, by which answers reach haul as their tasks end."""

    def __init__(self, job: str) -> None:
        self.job = job

    def extend(self, answers: list[Answer]) -> None:
        for task, answer in answers:
            tell(job=self.job, task=task, answer=answer)


class Extending:
    def zero(self, _value: object) -> list[Answer]:
        return []

    def addInPlace(self, total: Any, more: list[Answer]) -> Any:
        total.extend(more)
        return total


def cause_of(error: Exception) -> str:
    """One line, out of the traces of two languages."""
    text = str(error)
    own = re.search(r"^\w+Error: (?:haul: )?(.*)", text, re.MULTILINE)
    sparks = re.search(r"Exception: (.*)", text)
    return found[1] if (found := own or sparks) else text.strip().partition("\n")[0]


def run_job(context: Any, command: list[str], job: dict[str, Any]) -> None:
    relay, common, tasks = Relay(job["run"]), job["common"], list(enumerate(job["tasks"]))
    early = context.accumulator(relay, Extending())

    def work(task: tuple[int, str]) -> Answer:
        answer = task[0], run_task(command, common, task[1])
        early.add([answer])
        return answer

    try:
        context.setJobGroup(job["run"], job["name"], interruptOnCancel=True)
        # Spark does not promise that an accumulator's updates arrive, so all are told again.
        relay.extend(context.parallelize(tasks, len(tasks)).map(work).collect())
    except Exception as error:
        tell(job=job["run"], failure=cause_of(error))


def cancel_job(context: Any, job: str, thread: threading.Thread) -> None:
    while thread.is_alive():  # It may not have submitted the job yet.
        context.cancelJobGroup(job)
        thread.join(0.2)


def start_spark(settings: dict[str, Any]) -> Any:
    if home := os.environ.get("SPARK_HOME"):
        sys.path[:0] = map(str, Path(home).glob("python/lib/*.zip"))
    from pyspark import SparkConf, SparkContext

    conf = SparkConf().setMaster(settings["master"]).setAppName(settings["name"])
    conf.set("spark.ui.showConsoleProgress", "false")
    if not settings["isLive"]:
        conf.set("spark.driver.host", "127.0.0.1").set("spark.ui.enabled", "false")
    return SparkContext(conf=conf)


def serve(context: Any, command: list[str]) -> None:
    from pyspark import InheritableThread

    command[0] = context.getConf().get("spark.haul.executable", command[0])
    jobs: dict[str, threading.Thread] = {}
    tell(up=True)
    for message in map(json.loads, sys.stdin):
        jobs = {name: thread for name, thread in jobs.items() if thread.is_alive()}
        if name := message.get("run"):
            arguments = context, command, message
            jobs[name] = InheritableThread(target=run_job, args=arguments, daemon=True)
            jobs[name].start()
        elif thread := jobs.get(name := message["cancel"]):
            InheritableThread(target=cancel_job, args=(context, name, thread), daemon=True).start()


def main() -> None:
    try:
        settings = json.loads(sys.stdin.readline())
        with start_spark(settings) as context:
            serve(context, settings["command"])
    except ModuleNotFoundError as error:
        tell(fatal=f"{sys.executable} lacks {error.name}. PYSPARK_PYTHON can name another Python")
    except Exception as error:
        tell(fatal=cause_of(error))
        raise


main()
