"""Builds factories around one data flow, for tests of its sources, sinks and activity."""

import re

from support.activities import activity
from support.factory import TEXT, Factory, at, merged, reference

READ = TEXT | at("in")
WRITE = TEXT | at("out")
SINGLE = "partitionFileNames: ['a.csv'], partitionBy('hash', 1)"


def inline(service="Files"):
    return {"linkedService": reference(service, "LinkedService")}


def add_flow(factory, script, settings=None, **ends):
    """Returns the activity, whose further typeProperties are `settings`.

    Each end is a file dataset's properties, or what the flow's JSON says of it. `In` is the text in
    `in/`, and `Out` that in `out/`, unless they are given.
    """
    flow = {"sources": [], "sinks": [], "scriptLines": script.splitlines()}
    for kind, name in re.findall(r"\b(source|sink)\(.*?~> (\w+)", script, re.DOTALL):
        end = ends.get(name, {"In": READ, "Out": WRITE}.get(name, {}))
        if "type" in end:
            end = {"dataset": factory.add_dataset(name, end)}
        flow[f"{kind}s"].append({"name": name} | end)
    factory.flows["Flow"] = {"type": "MappingDataFlow", "typeProperties": flow}
    properties = merged({"dataflow": reference("Flow", "DataFlow")}, settings or {})
    factory.activities.insert(0, activity("Run", "ExecuteDataFlow", **properties))
    return factory.activities[0]


def flowing(script, settings=None, **ends):
    factory = Factory()
    add_flow(factory, script, settings, **ends)
    return factory


def passing(source="", sink=SINGLE, **ends):
    """A flow from `In` straight to `Out`, with these options."""
    return flowing(f"source({source}) ~> In\nIn sink({sink}) ~> Out", **ends)


def texts(work, folder="out"):
    return {name: content.decode() for name, content in work.files(folder).items()}


def metrics(run, sink="Out"):
    return run.json["activityRuns"][0]["output"]["runStatus"]["metrics"][sink]


def problems(work, factory, *arguments):
    """What `check` finds, each as "kind: where: message"."""
    work.save(factory)
    (pipeline,) = work.haul("check", "factory", "--json", *arguments).json["pipelines"]
    return [f"{each['kind']}: {each['where']}: {each['message']}" for each in pipeline["problems"]]
