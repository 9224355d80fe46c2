"""Stands in for pyspark, without a JVM, and schedules as unkindly as Spark may.

Tasks run last to first. One that fails gets a second try. With $STAND_IN_SPECULATES each runs
twice, and both answers count. $STAND_IN_EXECUTABLE is `spark.haul.executable`.
"""

import os
import threading

InheritableThread = threading.Thread


class SparkConf:
    def set(self, *_):
        return self

    setMaster = setAppName = set

    def get(self, _name, fallback):
        return os.environ.get("STAND_IN_EXECUTABLE", fallback)


class TaskContext:
    @classmethod
    def get(cls):
        return cls()

    def cpus(self):
        return 1


class Accumulator:
    def __init__(self, value, adder):
        self.add = lambda more: adder.addInPlace(value, more)


class Job:
    def __init__(self, tasks, is_cancelled):
        self.tasks, self.is_cancelled = tasks, is_cancelled

    def map(self, work):
        self.work = work
        return self

    def collect(self):
        return [self.run(task) for task in reversed(self.tasks)][::-1]

    def run(self, task):
        if self.is_cancelled():
            raise RuntimeError("cancelled")
        try:
            answer = self.work(task)
        except RuntimeError:
            answer = self.work(task)
        return self.work(task) if "STAND_IN_SPECULATES" in os.environ else answer


class SparkContext:
    accumulator = Accumulator

    def __init__(self, conf):
        self.getConf = lambda: conf
        self.local = threading.local()
        self.cancelled = set()
        self.cancelJobGroup = self.cancelled.add

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def setJobGroup(self, group, *_, **__):
        self.local.group = group

    def parallelize(self, tasks, _slices):
        return Job(tasks, lambda: self.local.group in self.cancelled)
