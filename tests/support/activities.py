"""Builds activities, and reads what became of them."""

from support.factory import expression, reference


def activity(name, kind, after=None, policy=None, **properties):
    """`after` is the name of the activity that must succeed first, or conditions by name."""
    conditions = {after: "Succeeded"} if isinstance(after, str) else after or {}
    return {
        "name": name,
        "type": kind,
        "dependsOn": [
            {"activity": other, "dependencyConditions": wanted.split()}
            for other, wanted in conditions.items()
        ],
        "policy": policy or {},
        "typeProperties": properties,
    }


def set_variable(name, variable, value, after=None, **more):
    return activity(name, "SetVariable", after, variableName=variable, value=value, **more)


def append(name, variable, value, after=None):
    return activity(name, "AppendVariable", after, variableName=variable, value=value)


def fail(name, after=None, message="It broke"):
    return activity(name, "Fail", after, message=message, errorCode="500")


def wait(name, seconds=0, after=None):
    return activity(name, "Wait", after, waitTimeInSeconds=seconds)


def for_each(name, items, activities, after=None, **more):
    return activity(name, "ForEach", after, items=expression(items), activities=activities, **more)


def only_if(name, condition, activities, after=None, **more):
    condition = expression(condition)
    return activity(
        name, "IfCondition", after, expression=condition, ifTrueActivities=activities, **more
    )


def execute(name, pipeline, after=None, waits=True, **parameters):
    return activity(
        name,
        "ExecutePipeline",
        after,
        pipeline=reference(pipeline, "Pipeline"),
        parameters=parameters,
        waitOnCompletion=waits,
    )


def returning(name, after=None, **values):
    entries = [
        {"key": key, "value": {"type": "Expression", "content": text}}
        for key, text in values.items()
    ]
    return set_variable(name, "pipelineReturnValue", entries, after, setSystemVariable=True)


def declared(**types):
    """Parameters or variables: a type, or a type and a default."""
    return {
        name: {"type": kind}
        if isinstance(kind, str)
        else {"type": kind[0], "defaultValue": kind[1]}
        for name, kind in types.items()
    }


def runs_of(run, name):
    return [each for each in run.json["activityRuns"] if each["activityName"] == name]


def output_of(run, name):
    return runs_of(run, name)[-1]["output"]


def statuses(run):
    return {each["activityName"]: each["status"] for each in run.json["activityRuns"]}
